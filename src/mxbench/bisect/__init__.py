"""`mxbench bisect`: finds the builds at which cases changed, and stores what it found."""
