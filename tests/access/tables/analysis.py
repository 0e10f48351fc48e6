from challenges.models import Team
from tests.access.route import ORGANIZER, Route


def run(task):
    return {"run_id": task.score().id}


def board(task):
    task.score()
    Team.objects.update(shares_predictions=True)
    return {"subtrack": "norm"}


PAGES = {"run-analysis": run, "run-viewer": run, "board-analysis": board, "silver": board}

ROUTES = [
    *(Route(name, method, {ORGANIZER}, PAGES[name]) for name in PAGES for method in ("GET", "POST")),
]
