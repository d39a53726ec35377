mxbenchData("6018196e-verdicts-0",{});
