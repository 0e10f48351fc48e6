"""Each module gives one section's tables and figures, and leaves out those that a worker has yet to make."""
