"""Which workloads a user means: selection, case files and the grammar of cases."""
