from django.urls import include, path

from . import views

urlpatterns = [
    path("accounts/", views.profile, name="profile"),
    path("accounts/tokens/", views.new_token, name="new-token"),
    path("accounts/tokens/<slug:digest>/revoke/", views.revoke, name="revoke-token"),
    path("accounts/", include("allauth.urls")),
]
