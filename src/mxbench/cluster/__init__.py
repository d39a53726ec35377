"""Measures on the workers of a Dask scheduler."""
