"""What gunicorn is told on every machine."""

import resource
from contextlib import suppress

from uvicorn_worker import UvicornWorker


class Worker(UvicornWorker):
    # Django reads the proxy's headers itself, as far as the settings trust them.
    CONFIG_KWARGS = {
        "loop": "asyncio",
        "http": "h11",
        "ws": "none",
        "lifespan": "off",
        "proxy_headers": False,
    }


def on_starting(server: object) -> None:
    """Allow many open files. Each upload under way takes two, and the usual limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000)), hard))


worker_class = f"{__name__}.Worker"
graceful_timeout = 10
loglevel = "warning"
# Nothing uses it, and all servers of one account would claim the same path.
control_socket_disable = True
