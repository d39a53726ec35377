mxbenchData("7c35ca40-verdicts-0",{});
