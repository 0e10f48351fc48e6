"""A running challenge: its failed jobs, duplicate runs and exports."""
