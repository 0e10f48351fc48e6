from django.urls import path

from .views import public

urlpatterns = [
    path("", public.home, name="home"),
    path("challenges/<slug:challenge>/", public.overview, name="challenge"),
    path("challenges/<slug:challenge>/pages/<slug:slug>/", public.page, name="page"),
]
