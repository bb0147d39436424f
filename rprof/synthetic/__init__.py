"""A simulated airport with known truth."""
