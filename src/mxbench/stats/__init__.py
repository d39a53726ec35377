"""The judge. It is pure, and imports nothing of ours."""
