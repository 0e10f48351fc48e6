import pytest

from tests.fixtures.task import client_of, work


@pytest.fixture
def visit():
    """The reply once a worker has done what the first request asked for."""

    def visited(user, url, **query):
        client = client_of(user)
        client.get(url, query)
        work()
        return client.get(url, query)

    return visited
