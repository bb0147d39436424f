"""One file per command: read the folder, compute, write."""
