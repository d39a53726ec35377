mxbenchData("cac241c9-verdicts-0",{});
