from django.urls import include, path
from django.views.generic import RedirectView

urlpatterns = [
    path("accounts/", RedirectView.as_view(pattern_name="account_change_password"), name="profile"),
    path("accounts/", include("allauth.urls")),
]
