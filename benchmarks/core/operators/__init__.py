"""The workloads that call one operator."""
