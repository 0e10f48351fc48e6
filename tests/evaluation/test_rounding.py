"""Figures against exact fractions, which have no floating-point error."""

import random
from fractions import Fraction
from math import floor

import pytest
from click.testing import CliRunner

from evaluation.cli import main
from evaluation.metrics.formulas import harmonic_mean
from evaluation.metrics.map import average_precision
from evaluation.model.result import Counts
from evaluation.model.rounding import (
    format_score,
    format_share,
    format_signed,
    round_figure,
    shown_difference,
)
from tests.fixtures.counts import score_of


def printed(fraction):
    whole, thousandths = divmod(floor(fraction * 1000 + Fraction(1, 2)), 1000)
    return f"{whole}.{thousandths:03}"


def counts_around_halves():
    """TP, FP and FN whose F1 is a half in the fourth place, or one mention away from that."""
    rng = random.Random(1)
    for _ in range(3000):
        times = rng.randint(1, 10 ** rng.randint(0, 3))
        tp = rng.randrange(1, 2000, 2) * times
        errors = 4000 * times - 2 * tp + rng.choice([-1, 0, 0, 1])
        fp = rng.randint(0, errors)
        yield tp, fp, errors - fp


def test_equal_f1_is_one_number():
    first, second = (score_of([Counts(tp, fp, 3633 - tp)], "f1") for tp, fp in [(3036, 371), (3105, 462)])
    assert first == second == 69 / 80
    assert format_score(first) == "0.863"


def test_f1_is_the_float_nearest_to_its_fraction():
    for tp, fp, fn in counts_around_halves():
        assert score_of([Counts(tp, fp, fn)], "f1") == float(Fraction(2 * tp, 2 * tp + fp + fn))


def test_f1_prints_as_its_fraction_even_if_it_was_stored_with_noise():
    for tp, fp, fn in counts_around_halves():
        exact = Fraction(2 * tp, 2 * tp + fp + fn)
        noisy = harmonic_mean(tp / (tp + fp), tp / (tp + fn))
        assert format_score(float(exact)) == format_score(noisy) == printed(exact)


def test_map_prints_as_its_fraction():
    rng, halves = random.Random(2), 0
    for _ in range(2000):
        documents = [(rng.sample("abcde", 5), set(rng.sample("abcde", 2))) for _ in range(4)]
        rows = [Counts(2, 3, 0, average_precision(*each), 1) for each in documents]
        ranks = [sorted(ranking.index(code) + 1 for code in gold) for ranking, gold in documents]
        exact = sum(Fraction(1, first) + Fraction(2, second) for first, second in ranks) / 8
        halves += exact * 2000 % 2 == 1
        assert format_score(score_of(rows, "map")) == printed(exact)
    assert halves > 100


@pytest.mark.parametrize(
    ("value", "text"), [(0.0625, "+0.063"), (-0.0625, "-0.063"), (-0.0004, "+0.000"), (0.06249999, "+0.062")]
)
def test_a_difference_has_the_same_size_in_either_direction(value, text):
    assert format_signed(value) == text
    assert round_figure(value) == float(text)


def test_a_difference_is_that_of_the_printed_figures():
    assert shown_difference(0.8634, 0.8616) == 0.001


@pytest.mark.parametrize("command", ["score", "compare"])
def test_the_command_line_takes_a_half_up(tmp_path, command):
    """Recall is 1/16."""
    for name, count in [("gold", 16), ("run", 1)]:
        rows = "".join(f"a\tX\t{start}\t{start + 1}\n" for start in range(count))
        (tmp_path / f"{name}.tsv").write_text("filename\tlabel\tstart_span\tend_span\n" + rows)
    gold, run = (str(tmp_path / name) for name in ("gold.tsv", "run.tsv"))
    runs = [run] if command == "score" else [run, gold, "--metric", "recall"]
    output = CliRunner().invoke(main, [command, "-g", gold, "-s", "ner", "-p", *runs]).output
    assert output.count("0.063") > 1
    assert "0.062" not in output


def test_a_share_rounds_as_a_score_does():
    assert (format_share(1 / 16), format_share(1 / 8, 0)) == ("6.3%", "13%")
