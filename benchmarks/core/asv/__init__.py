"""Our workloads as asv's benchmarks, and asv's benchmarks as our workloads."""
