mxbenchData("cac241c9-levels",{});
