"""`mxbench compare` and `selftest`: two builds side by side."""
