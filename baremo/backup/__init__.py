"""A whole installation in one file, which any later release can restore on any database and storage."""
