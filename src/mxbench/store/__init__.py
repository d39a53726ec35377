"""Stored results, in asv's format."""
