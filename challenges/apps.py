from django.apps import AppConfig

from .plugins import install_plugins


class ChallengesConfig(AppConfig):
    name = "challenges"

    def ready(self) -> None:
        install_plugins()
