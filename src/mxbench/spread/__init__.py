"""Spreads a run over several machines: shards that are merged afterwards, or a Dask cluster."""
