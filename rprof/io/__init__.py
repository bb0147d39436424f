"""Files and DataFrames in, checked tables out; and back to CSV."""
