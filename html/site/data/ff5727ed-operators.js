mxbenchData("ff5727ed-operators",[]);
