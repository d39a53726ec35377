"""`mxbench export`: stored results for other programs."""
