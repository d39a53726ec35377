"""What can be read from a loaded call: its time, its memory and its kernels."""
