"""`mxbench merge`: joins the results of shards, machines and git branches."""
