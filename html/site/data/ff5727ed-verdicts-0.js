mxbenchData("ff5727ed-verdicts-0",{});
