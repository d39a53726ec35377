mxbenchData("cac241c9-faults",{"outputs":[],"leaks":[[13,11,40960],[16,11,40960]],"failures":[]});
