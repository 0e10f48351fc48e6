"""A task's whole life in Chromium, from an empty installation to a corrected, published board."""

import re
import zipfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.fixtures.browser import violations
from tests.fixtures.mail import mailed_link
from tests.fixtures.servers import eventually, serving
from tests.fixtures.task import CASES, PASSWORD, files_in, zipped

GOLD = files_in(CASES / "gold")
# The gold has six mentions. The correction drops the only one of caso3.
CORRECTED = GOLD | {"caso3.ann": b""}
CORPUS = files_in(CASES / "gold", "corpus/test-set/") | {
    "corpus/background-set/caso4.txt": "Control sin metástasis.\n",
    "corpus/train-set/caso0.txt": "Un tumor.\n",
    "corpus/train-set/caso0.ann": "T1\tMORFOLOGIA_NEOPLASIA 3 8\ttumor\n#1\tAnnotatorNotes T1\t8000/1\n",
}


class Person:
    """Somebody with a browser of their own, who goes by what the pages say."""

    def __init__(self, page):
        self.page = page

    def follow(self, *links):
        for link in links:
            self.page.get_by_role("link", name=link, exact=True).first.click()

    def press(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()

    def fill(self, **fields):
        for name, value in fields.items():
            field = self.page.locator(f"main [name={name}]")
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=value)
            else:
                field.fill(value)

    def attach(self, name, files):
        upload = {"name": name, "mimeType": "application/zip", "buffer": zipped(files)}
        self.page.locator("input[type=file]").set_input_files(upload)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def inspects(self, text):
        self.sees(text)
        assert violations(self.page) == []

    def downloads(self, role, name):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name, exact=True).click()
        with zipfile.ZipFile(download.value.path()) as archive:
            return archive.namelist()

    def ranking(self):
        self.sees("Ranked by")
        rows = self.page.locator("table.board tbody tr.official").all()
        return [
            (row.locator("th").inner_text().split()[0], row.locator("td.primary").inner_text().split()[0])
            for row in rows
        ]


def in_madrid(**shift):
    moment = datetime.now(ZoneInfo("Europe/Madrid")) + timedelta(**shift)
    # The form refuses the hour that the clocks skip or repeat, which this one never is.
    return moment.strftime("%Y-%m-%dT12:00")


def set_up(organizer, server):
    organizer.page.goto(server.url)
    organizer.inspects("isn't set up yet")
    organizer.page.goto(eventually(lambda: re.search(r"first account at (\S+)\n", server.log.read_text()))[1])
    organizer.fill(email="ana@example.org", password=PASSWORD, again=PASSWORD)
    organizer.press("Create the account")
    organizer.fill(title="Tumores", slug="tumores", time_zone="Europe/Madrid")
    organizer.press("Create the challenge")
    organizer.inspects("There is no subtrack.")
    organizer.follow("Describe it")
    organizer.fill(description="Find and code **tumours**.")
    organizer.page.get_by_label("Needs approval").check()
    organizer.press("Save")
    organizer.follow("Add a subtrack")
    organizer.fill(title="Norm", slug="norm", kind="Norm", without="8000/6")
    organizer.page.locator("[name=codes]").set_input_files(CASES / "codes.tsv")
    organizer.inspects("New subtrack")
    organizer.press("Save")

    for title, slug, imported in (("Training", "train", "1 text and"), ("Test", "test", "4 texts and")):
        organizer.follow("Set-up", "Add a split")
        organizer.fill(title=title, slug=slug)
        organizer.press("Save")
        if slug == "train":
            organizer.follow("Upload texts and gold")
            organizer.attach("corpus.zip", CORPUS)
            organizer.press("Upload")
        else:
            organizer.follow("Import from an earlier upload")
        organizer.sees("corpus/background-set (1 text)")
        organizer.press("Check and import")
        organizer.sees(f"{title} has {imported} gold version 1.")

    organizer.follow("Go on with the checklist", "Add a phase")
    organizer.fill(title="Final", slug="final", split="Test", runs_per_team="1")
    organizer.fill(opens_at=in_madrid(days=-9), closes_at=in_madrid(days=9))
    organizer.page.get_by_role("checkbox", name="Training").check()
    organizer.press("Save")
    organizer.follow("Dashboard")
    organizer.press("Open the challenge")
    organizer.sees("The challenge is open")


def take_part(member, organizer, server, team, annotations):
    address = f"{team.lower()}@example.org"
    member.page.goto(server.url)
    member.follow("Sign up")
    member.fill(email=address, password1=PASSWORD, password2=PASSWORD)
    member.press("Sign up")
    member.page.goto(mailed_link(server, address, "/accounts/confirm-email/"))
    member.page.locator("main button").click()
    member.follow("Tumores", "Take part")
    member.fill(name=team, affiliation="Hospital", country="Spain")
    member.page.get_by_role("radio", name="Academic").check()
    member.press("Create team")
    member.sees("awaits the organizers' approval")
    organizer.follow("Teams")
    organizer.press(f"Approve {team}")
    organizer.sees(f"Approved {team}.")
    member.follow("Data")
    assert member.downloads("link", "Test: texts") == [f"caso{n}.txt" for n in (1, 2, 3, 4)]
    member.follow("Submit")
    member.page.get_by_role("radio", name="Norm").check()
    member.attach("lookup.zip", {name: text for name, text in annotations.items() if name.endswith(".ann")})
    member.press("Submit run")
    member.sees("Its scores stay hidden")


def publish(organizer):
    organizer.follow("Runs")
    organizer.inspects("2 runs, newest first")
    assert len(organizer.downloads("button", "Download every run")) == 3
    organizer.follow("Dashboard", "Results of Final")
    organizer.sees("The phase is open until")
    organizer.follow("Dashboard", "Edit Final")
    organizer.fill(closes_at=in_madrid(days=-1))
    organizer.press("Save")
    organizer.follow("Dashboard", "Results of Final")
    organizer.fill(note="The final results.")
    organizer.press("Publish the results")
    organizer.inspects("Published the results of Final.")
    organizer.follow("Publication 1")
    organizer.sees("The final results.")
    return organizer.page.url


def preview_correction(organizer):
    organizer.follow("Manage", "Gold of Final", "Upload a correction")
    organizer.attach("corrected.zip", CORRECTED)
    organizer.press("Upload")
    organizer.press("Check and import")
    organizer.follow("See what changes")
    organizer.sees("linfoma de Burkitt")
    organizer.press("Preview who moves")
    organizer.inspects("Final, Norm: 3 of 3 rows change")


def test_a_task_goes_from_an_empty_server_to_a_corrected_board(tmp_path, new_page):
    organizer, visitor = Person(new_page()), Person(new_page())
    with serving(tmp_path, "serve") as server:
        set_up(organizer, server)
        for team, annotations in (("Roble", GOLD), ("Sauce", CORRECTED)):
            take_part(Person(new_page()), organizer, server, team, annotations)
        visitor.page.goto(server.url)
        visitor.follow("Tumores", "Leaderboard")
        visitor.sees("hidden")
        assert "Roble" not in visitor.page.content()

        cited = publish(organizer)
        preview_correction(organizer)
        # Five of six mentions, with nothing else wrong, give an F1 of 10/11 in either direction.
        before = [("Roble", "1.000"), ("Sauce", "0.909")]
        visitor.page.reload()
        assert visitor.ranking() == before

        organizer.fill(note="One mention was a mistake.")
        organizer.press("Publish gold version 2")
        organizer.press("Release the gold")
        organizer.sees("It is released")
        visitor.page.reload()
        assert visitor.ranking() == [("Sauce", "1.000"), ("Roble", "0.909")]
        visitor.follow("Overview")
        visitor.sees("One mention was a mistake.")
        visitor.page.goto(cited)
        assert visitor.ranking() == before

        organizer.follow("Audit log")
        organizer.inspects("Moved the boards of Test from gold version 1 to gold version 2")
        assert "Traceback" not in server.log.read_text()
