"""What the stored history says: where each case changed, and whether the change lasted."""
