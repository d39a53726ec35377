"""`mxbench op` and `apis`: one operator, on any input."""
