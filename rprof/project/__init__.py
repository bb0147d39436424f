"""A port's folder: its files, settings and records, what is out of date, and safe writing."""
