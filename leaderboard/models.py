from django.db import models
from django.urls import reverse

from challenges.models import GoldVersion, Phase


class Publication(models.Model):
    """A phase's boards as they stood at one time. Nothing changes it, so a paper can cite it."""

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="publications")
    number = models.PositiveIntegerField()
    gold_version = models.ForeignKey(GoldVersion, models.PROTECT, related_name="publications")
    note = models.TextField(blank=True)
    boards = models.JSONField(help_text="Each subtrack's standings.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-number",)
        constraints = [models.UniqueConstraint(fields=["phase", "number"], name="one_publication_a_number")]

    def __str__(self) -> str:
        return f"Publication {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("publication", args=[self.phase.challenge.slug, self.phase.slug, self.number])
