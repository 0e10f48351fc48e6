from django.urls import include, path

from submissions.urls import PHASE

from . import api
from .views import boards, compare, summary

urlpatterns = [
    path("challenges/<slug:challenge>/leaderboard/", boards.current_board, name="current-board"),
    path("challenges/<slug:challenge>/summary/", summary.summary, name="summary"),
    path(f"{PHASE}leaderboard/<slug:subtrack>/", boards.board, name="board"),
    path(f"{PHASE}leaderboard/<slug:subtrack>/compare/", compare.compare, name="compare"),
    path(f"{PHASE}publications/<int:number>/", boards.publication, name="publication"),
    path(f"{PHASE}publications/<int:number>/<slug:subtrack>/", boards.publication, name="published-board"),
    path(f"api/v1/{PHASE}leaderboard/<slug:subtrack>/", api.BoardView.as_view(), name="api-board"),
    path("", include("leaderboard.analysis.urls")),
    path("", include("leaderboard.report.urls")),
]
