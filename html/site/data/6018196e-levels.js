mxbenchData("6018196e-levels",{});
