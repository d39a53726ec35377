mxbenchData("7c35ca40-models",[]);
