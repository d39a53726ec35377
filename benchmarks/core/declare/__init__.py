"""What every kind of workload is made of."""
