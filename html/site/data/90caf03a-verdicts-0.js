mxbenchData("90caf03a-verdicts-0",{});
