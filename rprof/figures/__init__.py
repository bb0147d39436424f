"""The only importer of matplotlib."""
