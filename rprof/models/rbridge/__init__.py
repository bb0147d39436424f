"""The only way to R. rpy2 runs in a worker process of its own."""
