"""What the measurements say: where each case changed, and why."""
