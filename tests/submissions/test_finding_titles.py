import re
from pathlib import Path

from submissions.templatetags.findings import TITLES, finding_title
from tests.fixtures.task import client_of

MANUAL = Path(__file__).parents[2] / "docs/participant/formats.md"


def test_every_kind_in_the_manual_has_a_title():
    findings = MANUAL.read_text().partition("## Findings")[2].partition("## Limits")[0]
    first_cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", findings))
    assert set(re.findall(r"`(.*?)`", first_cells)) == set(TITLES)


def test_another_kind_is_headed_by_its_words():
    assert finding_title("missing-text") == "Missing text"


def test_a_run_says_beside_its_score_that_it_has_warnings(task):
    page = client_of(task.member).get(task.score("duplicates", "ner").get_absolute_url()).text
    # Its repeats, and the background document that it lacks.
    assert "2 warnings</a>, which may have lowered its score" in page
    assert "<h3>Repeated predictions" in page
