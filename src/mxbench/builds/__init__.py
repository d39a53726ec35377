"""Where builds of MXNet come from, and the environment that they run in."""
