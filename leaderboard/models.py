from django.db import models
from django.urls import reverse

from challenges.models import GoldVersion, Phase, Subtrack, SubtrackGold

from .analysis.models import Analysis  # noqa: F401 (Django looks for models here)


class Publication(models.Model):
    """A phase's boards as they stood at one time. Nothing changes it, so a paper can cite it."""

    phase = models.ForeignKey(Phase, models.PROTECT, related_name="publications")
    number = models.PositiveIntegerField()
    gold_version = models.ForeignKey(GoldVersion, models.PROTECT, related_name="publications")
    note = models.TextField(blank=True)
    boards = models.JSONField(help_text="Each subtrack's standings.")
    statistics = models.JSONField(
        null=True, help_text="Each subtrack's. A worker adds them once, from the rows."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("-number",)
        constraints = [models.UniqueConstraint(fields=["phase", "number"], name="one_publication_a_number")]

    def __str__(self) -> str:
        return f"Publication {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("publication", args=[self.phase.challenge.slug, self.phase.slug, self.number])


class BoardStatistics(models.Model):
    """A live board's intervals and tests, as a worker last left them."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="+")
    subtrack = models.ForeignKey(Subtrack, models.CASCADE, related_name="+")
    gold_version = models.ForeignKey(GoldVersion, models.CASCADE, related_name="+")
    data = models.JSONField(default=dict)
    started = models.PositiveIntegerField(default=0, help_text="How many workers have read the board.")
    revision = models.PositiveIntegerField(default=0, help_text="Which of them wrote `data`.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["phase", "subtrack", "gold_version"], name="one_statistics_a_board"
            )
        ]

    def __str__(self) -> str:
        return f"Statistics of {self.subtrack} in {self.phase}"


class Comparison(models.Model):
    """Two runs' paired test, kept under the digests of their counts."""

    gold = models.ForeignKey(SubtrackGold, models.CASCADE, related_name="+")
    first = models.CharField(max_length=32)
    second = models.CharField(max_length=32)
    variant = models.TextField()
    metric = models.CharField(max_length=30)
    result = models.JSONField(null=True, help_text="None until a worker has made it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["gold", "first", "second", "variant", "metric"], name="one_comparison_a_pair"
            )
        ]

    def __str__(self) -> str:
        return f"Comparison under {self.gold}"
