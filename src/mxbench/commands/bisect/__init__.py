"""`mxbench bisect`: finds the builds at which cases changed speed."""
