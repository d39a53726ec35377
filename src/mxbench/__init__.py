"""The speed history of Apache MXNet's operators."""
