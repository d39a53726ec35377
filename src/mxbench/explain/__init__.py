"""`mxbench explain`: finds by experiment why a case changed."""
