"""The gains that one line of the history has and another lacks."""
