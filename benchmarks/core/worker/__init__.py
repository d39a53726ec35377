"""The state of a process that holds one build."""
