mxbenchData("cac241c9-faults",{"outputs":[],"leaks":[[13,10,[[11,40960]]],[16,10,[[11,40960]]]],"failures":[]});
