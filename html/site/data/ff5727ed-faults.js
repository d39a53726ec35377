mxbenchData("ff5727ed-faults",{"outputs":[],"leaks":[[1,10,[[11,40960]]],[4,10,[[11,40960]]]],"failures":[]});
