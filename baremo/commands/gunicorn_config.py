"""What gunicorn is told on every machine."""

# The sync worker would kill slow uploads.
worker_class = "gthread"
threads = 8
graceful_timeout = 10
loglevel = "warning"
# Nothing uses it, and all servers of one account would claim the same path.
control_socket_disable = True
