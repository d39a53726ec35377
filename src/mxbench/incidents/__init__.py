"""Incidents: the stored steps that share a build and, as far as can be told, a cause."""
