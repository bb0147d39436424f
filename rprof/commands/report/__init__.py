"""report.html: a folder's results on one page, for a manager."""
