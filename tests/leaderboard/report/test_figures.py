import subprocess
import sys
from xml.etree import ElementTree

import pytest

from leaderboard.report.drawing import draw
from tests.fixtures.reports import NAMES

pytestmark = pytest.mark.slow

BARS = {"unit": "Teams", "labels": NAMES, "counts": [1] * len(NAMES)}


def test_names_are_text_and_never_mathematics():
    svg = ElementTree.fromstring(draw("bars", BARS, "svg"))
    assert set(NAMES) <= {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}


def test_a_pdf_embeds_real_fonts_and_is_the_same_each_time():
    pdf = draw("bars", BARS, "pdf")
    assert b"/CIDFontType2" in pdf
    assert b"/Type3" not in pdf
    assert pdf == draw("bars", BARS, "pdf")


def test_the_server_starts_without_pandas_and_matplotlib_and_draws_without_pyplot():
    program = (
        "import sys, django; django.setup(); import baremo.urls, leaderboard.tasks;"
        "print({'pandas', 'matplotlib'} & set(sys.modules));"
        "from leaderboard.report.drawing import draw;"
        "draw('bars', {'unit': '', 'labels': ['a'], 'counts': [1]}, 'svg');"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["set()", "False"]


@pytest.mark.parametrize("score", [0.0, 1.0])
def test_an_axis_of_scores_has_no_tick_beyond_them(score):
    data = {"metric": "F1", "labels": ["Roble"], "series": [["exact", [score]], ["near", [score]]]}
    svg = ElementTree.fromstring(draw("dots", data, "svg"))
    texts = {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}
    ticks = [float(text.replace("\u2212", "-")) for text in texts - {"F1", "Roble", "exact", "near"}]
    assert score in ticks
    assert all(0 <= tick <= 1 for tick in ticks)
