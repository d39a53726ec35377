"""`mxbench op`: one operator on your own inputs."""
