"""Algorithm 1 and its parts. Nothing here prints or touches the disk."""
