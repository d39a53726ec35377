mxbenchData("6018196e-operators",[]);
