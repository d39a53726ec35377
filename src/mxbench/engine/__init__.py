"""Targets, their workers, and the sweep in which they take turns."""
