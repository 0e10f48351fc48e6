from django.urls import path

from .views import rescoring

MANAGE = "challenges/<slug:challenge>/manage/"

urlpatterns = [
    path(f"{MANAGE}phases/<slug:phase>/rescore/", rescoring.start_rescoring, name="rescore"),
    path(f"{MANAGE}rescorings/<uuid:rescoring_id>/", rescoring.rescoring, name="rescoring"),
]
