"""From what experiments read to the causes of a step. Nothing here starts a process."""
