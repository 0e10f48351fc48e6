from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from evaluation.model.settings import Kind, Rules, Settings, Spans, why_invalid
from evaluation.scoring import METRICS

from .challenge import Challenge
from .fields import random_path, validate_word_pairs, validate_words

KINDS = {Kind.NER.value: "NER", Kind.NORM.value: "Norm", Kind.CODING.value: "Coding"}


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
    kind = models.CharField(max_length=10, choices=KINDS)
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
        known = METRICS[Kind(self.kind)]
        coding = self.kind == Kind.CODING
        self.primary_metric = self.primary_metric or ("map" if coding else "f1")
        # Padding a ranking never lowers MAP, so a Coding board always shows what gives it away.
        required = [self.primary_metric, *(["precision", "codes_per_document"] if coding else [])]
        self.metrics = self.metrics or [metric for metric in known if metric != "macro_f1"]
        if unknown := [str(metric) for metric in [*self.metrics, *required] if metric not in known]:
            raise ValidationError(
                f"{KINDS[self.kind]} has no metric “{unknown[0]}”. Choose from {', '.join(known)}."
            )
        if self.primary_metric == "codes_per_document":
            raise ValidationError("Codes per document describes a run, and can't rank it.")
        self.metrics = list(dict.fromkeys([*self.metrics, *required]))
        if self.kind == Kind.NER and self.without:
            raise ValidationError("NER has no codes to exclude.")
        if self.max_depth is not None and (not coding or self.max_depth == 0):
            raise ValidationError("Only Coding has a maximum depth, which is at least 1.")
        self.spans = self.spans or Spans.EXACT.value
        if self.rules in list(Rules) and self.spans in list(Spans):
            codes = frozenset[str]() if self.code_list_id else None
            if reason := why_invalid(replace(plain_settings(self.scoring), valid_codes=codes)):
                raise ValidationError(reason)

    @property
    def scoring(self) -> dict[str, Any]:
        """Whatever changes a score. A gold version keeps a copy."""
        names = (
            *("kind", "labels", "aliases", "without", "rules", "max_depth", "spans", "skip_discontinuous"),
            *("code_list_id", "id_mapping_id"),
        )
        return {name: getattr(self, name) for name in names}


def plain_settings(scoring: Mapping[str, Any]) -> Settings:
    """The library's settings for a subtrack's `scoring`, less those that are kept in files."""
    return Settings(
        kind=Kind(scoring["kind"]),
        labels=tuple(scoring["labels"]),
        aliases=scoring["aliases"],
        without=tuple(scoring["without"]),
        rules=Rules(scoring["rules"]),
        max_depth=scoring["max_depth"],
        spans=Spans(scoring["spans"]),
        skip_discontinuous=scoring["skip_discontinuous"],
    )
