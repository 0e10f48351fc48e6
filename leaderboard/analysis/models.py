import uuid

from django.db import models

from challenges.models import Phase


class Analysis(models.Model):
    """A worker's result, kept for as long as the inputs that it was made from are the current ones."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="+")
    subject = models.CharField(max_length=100, help_text="What it is about. New inputs replace its result.")
    inputs = models.JSONField(help_text="All that decides the result, named by things that never change.")
    ticket = models.UUIDField(default=uuid.uuid4, db_index=True, help_text="The batch of its job.")
    result = models.BinaryField(null=True)

    class Meta:
        verbose_name_plural = "analyses"
        constraints = [models.UniqueConstraint(fields=["phase", "subject"], name="one_analysis_a_subject")]

    def __str__(self) -> str:
        return self.subject
