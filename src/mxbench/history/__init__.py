"""Stored results, in asv's format, and the steps that they show."""
