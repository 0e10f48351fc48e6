from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from .health import healthz
from .not_found import not_found

handler404 = not_found

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    *(
        path("", include(f"{app}.urls"))
        for app in ("accounts", "challenges", "submissions", "leaderboard", "organizers")
    ),
]
