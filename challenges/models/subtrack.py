from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from evaluation.kinds import KINDS
from evaluation.metrics import metrics_of
from evaluation.model.kind import Kind
from evaluation.model.settings import Rules, Settings, Spans
from evaluation.rules import why_invalid

from .challenge import Challenge
from .fields import random_path, validate_word_pairs, validate_words


def kind_choices() -> list[tuple[str, str]]:
    return [(key, kind.display_name) for key, kind in KINDS.items()]


class StoredTable(models.Model):
    """A file that scoring reads. It never changes: gold versions refer to it."""

    filename = models.CharField(max_length=255)
    file = models.FileField(upload_to=random_path)
    size = models.PositiveIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.filename


class CodeList(StoredTable):
    """The valid codes."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="code_lists")


class IdMapping(StoredTable):
    """From other vocabularies' ids to a subtrack's."""

    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="id_mappings")


class Subtrack(models.Model):
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="subtracks")
    slug = models.SlugField("short name", help_text="Also names its folder in a team archive.")
    title = models.CharField(max_length=100)
    description = models.TextField(blank=True, help_text="Markdown.")
    kind = models.CharField(max_length=30, choices=kind_choices)
    metrics = models.JSONField(
        default=list, blank=True, validators=[validate_words], help_text="The board's columns."
    )
    primary_metric = models.CharField(max_length=30, blank=True, help_text="The board ranks by it.")
    labels = models.JSONField(
        default=list, blank=True, validators=[validate_words], help_text="The scored labels; with none, all."
    )
    aliases = models.JSONField(
        default=dict, blank=True, validators=[validate_word_pairs], help_text="Other names for the labels."
    )
    without = models.JSONField(
        "excluded codes",
        default=list,
        blank=True,
        validators=[validate_words],
        help_text="Runs are scored once more without each of these.",
    )
    rules = models.CharField(
        "rule set", max_length=30, choices=[(each.value,) * 2 for each in Rules], default=Rules.STANDARD.value
    )
    spans = models.CharField(
        "span matching",
        max_length=10,
        choices=[(each.value,) * 2 for each in Spans],
        default=Spans.EXACT.value,
        blank=True,
        help_text="Near allows one end to be off by a character. Nested allows either span inside the other.",
    )
    skip_discontinuous = models.BooleanField(
        default=False, help_text="Leave mentions of several fragments out of gold and runs."
    )
    max_depth = models.PositiveIntegerField(
        null=True, blank=True, help_text="Coding keeps only this many codes for each document."
    )
    code_list = models.ForeignKey(CodeList, models.RESTRICT, null=True, blank=True, related_name="subtracks")
    id_mapping = models.ForeignKey(
        IdMapping, models.RESTRICT, null=True, blank=True, related_name="subtracks"
    )

    class Meta:
        ordering = ("id",)
        constraints = [models.UniqueConstraint(fields=["challenge", "slug"], name="one_subtrack_a_slug")]

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        if self.kind not in KINDS or not isinstance(self.metrics, list):
            return
        kind, known = self.kind_spec, metrics_of(self.kind_spec)
        self.primary_metric = self.primary_metric or kind.primary_metric.key
        required = [self.primary_metric, *(metric.key for metric in kind.required_metrics)]
        self.metrics = self.metrics or [
            each.key for each in kind.metrics if each not in kind.optional_metrics
        ]
        if unknown := [str(metric) for metric in [*self.metrics, *required] if metric not in list(known)]:
            raise ValidationError(
                f"{kind.display_name} has no metric “{unknown[0]}”. Choose from {', '.join(known)}."
            )
        if not known[self.primary_metric].is_score:
            raise ValidationError(f"{known[self.primary_metric].title} describes a run, and can't rank it.")
        self.metrics = list(dict.fromkeys([*self.metrics, *required]))
        if self.without and not kind.has_codes:
            raise ValidationError(f"{kind.display_name} has no codes to exclude.")
        if self.max_depth is not None and (not kind.has_ranking or self.max_depth == 0):
            raise ValidationError("Only a ranking of codes has a maximum depth, which is at least 1.")
        self.spans = self.spans or Spans.EXACT.value
        if self.rules in list(Rules) and self.spans in list(Spans):
            codes = frozenset[str]() if self.code_list_id else None
            if reason := why_invalid(replace(plain_settings(self.scoring), valid_codes=codes)):
                raise ValidationError(reason)

    @property
    def kind_spec(self) -> Kind:
        """The object that answers for its kind."""
        return KINDS[self.kind]

    @property
    def scoring(self) -> dict[str, Any]:
        """Whatever changes a score. A gold version keeps a copy."""
        names = (
            *("kind", "labels", "aliases", "without", "rules", "max_depth", "spans", "skip_discontinuous"),
            *("code_list_id", "id_mapping_id"),
        )
        return {name: getattr(self, name) for name in names}


def plain_settings(scoring: Mapping[str, Any]) -> Settings:
    """Give the library's settings for a subtrack's `scoring`, less those that are kept in files."""
    return Settings(
        kind=KINDS[scoring["kind"]],
        labels=tuple(scoring["labels"]),
        aliases=scoring["aliases"],
        without=tuple(scoring["without"]),
        rules=Rules(scoring["rules"]),
        max_depth=scoring["max_depth"],
        spans=Spans(scoring["spans"]),
        skip_discontinuous=scoring["skip_discontinuous"],
    )
