"""Which workloads a user means: selection, case files, the case grammar and coverage."""
