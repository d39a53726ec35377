"""`mxbench model`: a whole model on several builds, and the operators that its time goes to."""
