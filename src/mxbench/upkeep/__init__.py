"""`mxbench doctor` and `cache`: the state of this machine."""
