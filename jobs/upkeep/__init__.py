"""What a worker does between jobs: finding lost ones, deleting old ones, and reporting its health."""
