from challenges.models import Split
from tests.access.route import EVERYBODY, ORGANIZER, Route
from tests.fixtures.task import client_of, work


def drawn(task):
    task.score()
    client_of(task.organizer).get("/challenges/task/report/")
    work()
    return {"section": "results", "name": "intervals-norm"}


def table(task):
    task.score()
    return {"section": "results", "name": "runs-norm", "extension": "csv"}


def published(task):
    """The publication that a blind phase hides again."""
    phase = task.phase
    standings = {"title": "Norm", "metrics": ["f1"], "primary_metric": "f1", "variants": ["all"]}
    standings |= {"gold_number": 1, "is_ranked": True, "entries": []}
    boards = [{"slug": "norm", "standings": standings}]
    phase.publications.create(number=1, gold_version=phase.split.gold, boards=boards)
    return {"number": 1, "subtrack": "norm", "extension": "csv"}


def across_corpora(task):
    Split.objects.filter(slug="test").update(corpus_name="Casos")
    return {"extension": "csv"}


ROUTES = [
    # Each person gets their own parts of these.
    Route("report", "GET", EVERYBODY),
    Route("report", "POST", EVERYBODY),
    Route("report-archive", "GET", EVERYBODY),
    Route("report-file", "GET", {ORGANIZER}, table),
    Route("report-dark-figure", "GET", {ORGANIZER}, drawn),
    Route("board-file", "GET", {ORGANIZER}, lambda task: {"subtrack": "norm", "extension": "csv"}),
    Route("published-board-file", "GET", {ORGANIZER}, published),
    Route("summary-file", "GET", {ORGANIZER}, across_corpora),
]
