mxbenchData("cac241c9-operators",[]);
