"""`mxbench check` and `coverage`: whether the suite is right and complete."""
