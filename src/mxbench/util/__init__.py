"""Plumbing that knows nothing of MXNet: files, journals, the console and processes."""
