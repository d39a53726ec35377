"""`mxbench track`: the one command of a nightly job."""
