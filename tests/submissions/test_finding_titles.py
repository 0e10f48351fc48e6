import re
from io import BytesIO
from pathlib import Path

import pytest

from evaluation.model.findings import Refused
from evaluation.model.limits import Limits
from evaluation.reading import open_source, read_codes
from submissions.templatetags.findings import TITLES, finding_title
from tests.fixtures.task import client_of, zipped
from tests.organizers.desk import Desk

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


def test_findings_on_a_gold_do_not_speak_of_predictions(task):
    twice = "T1\tMORFOLOGIA_NEOPLASIA 91 96\ttumor\nT2\tMORFOLOGIA_NEOPLASIA 91 96\ttumor\n"
    desk = Desk(task.challenge, task.organizer)
    done = desk.take_in(task.phase.split, {"ner/caso1.ann": twice})
    for page in (desk.get("corpus-import", done.pk), desk.get("gold-version", done.version_id)):
        assert "<h3>Repeated annotations" in page.text


@pytest.mark.parametrize(
    ("content", "limits"),
    [
        (b"%PDF-1.7", {}),
        *((b"8000/6\n8000/1\n", {name: 1}) for name in ("upload_bytes", "file_bytes", "line_bytes", "lines")),
        *((zipped({"a": "8000/6", "README": "."}), {name: 1}) for name in ("files", "unpacked_bytes")),
    ],
)
def test_a_refused_code_list_is_not_taken_for_a_run(content, limits):
    with (
        pytest.raises(Refused) as refusal,
        open_source(BytesIO(content), name="codes", limits=Limits(**limits)) as source,
    ):
        read_codes(source)
    assert refusal.value.errors[0].kind == ("limit" if limits else "wrong-format")
    assert not re.search(r"predict|\brun\b", str(refusal.value))
