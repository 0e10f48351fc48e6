import pytest

from challenges.models import Challenge
from tests.fixtures.task import person
from tests.organizers.desk import Desk


@pytest.fixture
def desk(task):
    return Desk(task.challenge, task.organizer)


@pytest.fixture
def draft(db):
    """The desk of a challenge that has nothing yet."""
    challenge = Challenge.objects.create(slug="draft", title="Draft", time_zone="Europe/Madrid")
    challenge.organizers.add(founder := person("founder"))
    return Desk(challenge, founder)
