"""What is wrong with annotations that could be read. The checks are the same for every format."""
