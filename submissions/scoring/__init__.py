"""A worker's part: from a run to its evaluations, and the baseline's runs."""
