"""The commands as Python functions: DataFrames in, results out. Only `folders` writes to disk."""
