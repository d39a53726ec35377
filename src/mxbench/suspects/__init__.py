"""Ranks the commits of a range by how likely each is to have changed a workload's speed."""
