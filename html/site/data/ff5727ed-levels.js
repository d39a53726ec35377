mxbenchData("ff5727ed-levels",{});
