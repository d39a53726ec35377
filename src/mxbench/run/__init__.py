"""`mxbench run` and `asv run`: measures builds together, and stores them as one unbroken series."""
