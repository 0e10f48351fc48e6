"""One attempt at a job: claiming it, running it within its limits, and judging a failure."""
