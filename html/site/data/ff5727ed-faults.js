mxbenchData("ff5727ed-faults",{"outputs":[],"leaks":[[1,11,40960],[4,11,40960]],"failures":[]});
