"""The workloads that run a whole model."""
