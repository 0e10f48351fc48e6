from django.urls import path

from submissions.urls import PHASE

from .views import boards, runs

urlpatterns = [
    path("runs/<uuid:run_id>/errors/", runs.run_analysis, name="run-analysis"),
    path("runs/<uuid:run_id>/documents/", runs.run_viewer, name="run-viewer"),
    path(f"{PHASE}leaderboard/<slug:subtrack>/analysis/", boards.board_analysis, name="board-analysis"),
    path(f"{PHASE}leaderboard/<slug:subtrack>/silver/", boards.silver, name="silver"),
]
