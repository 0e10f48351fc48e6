"""The embedded default: SQLite, files as the broker, and a real Celery worker."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.fixtures.browser import log_in
from tests.fixtures.servers import eventually, serving

BOARD = "challenges/oncology/phases/open/leaderboard/norm/?runs=all"
DROP = """([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


def suggested(server, name):
    """The file that the demo says to try."""
    return Path(eventually(lambda: re.search(rf"try (.*{name})", server.log.read_text()))[1])


def open_form(page, server):
    log_in(page, server, server.accounts["teams"][0])
    page.goto(f"{server.url}/challenges/oncology/submit/")
    page.get_by_role("radio", name="Norm").check()


def test_a_dropped_file_is_scored_and_leads_the_board(demo_server, new_page):
    page, file = new_page(), suggested(demo_server, "norm-run.zip")
    open_form(page, demo_server)
    transfer = page.evaluate_handle(DROP, [file.name, list(file.read_bytes())])
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": transfer})
    page.get_by_role("button", name="Submit run").click()
    expect(page.locator("#status")).to_have_text("Scored")
    page.get_by_role("link", name="See the board").click()
    expect(page.locator("table.board tbody tr").first).to_contain_text(re.compile(r"norm-run.*0\.901", re.S))


def test_without_javascript_a_broken_run_is_refused_with_file_and_line(demo_server, new_page):
    page = new_page(java_script_enabled=False)
    open_form(page, demo_server)
    page.locator("[name=file]").set_input_files(suggested(demo_server, "broken-run.zip"))
    page.get_by_role("button", name="Submit run").click()
    page.wait_for_url("**/runs/*/")
    eventually(lambda: page.reload() and page.locator("#status").inner_text() == "Refused")
    expect(page.locator(".finding.error")).to_contain_text("caso-008.ann, line 3")


def test_an_organizer_watches_a_rescoring(demo_server, new_page):
    before = demo_server.api("GET", BOARD).json()["results"]
    page = new_page()
    log_in(page, demo_server, demo_server.accounts["organizer"])
    page.goto(f"{demo_server.url}/{BOARD}")
    page.get_by_role("button", name="Re-score this phase").click()
    expect(page.locator(".notice.success", has_text="Done")).to_be_visible()
    after = demo_server.api("GET", BOARD).json()["results"]
    assert [(row["run_id"], row["scores"]) for row in after] == [
        (row["run_id"], row["scores"]) for row in before
    ]


def test_starting_again_changes_nothing_even_beside_a_users_own_modules(tmp_path):
    for name in ("evaluation.py", "jobs.py"):
        (tmp_path / name).write_text("raise SystemExit('The server imported my module')")
    states = []
    for _ in range(2):
        with serving(tmp_path, "demo") as server:
            states.append((server.accounts, server.api("GET", BOARD).json()))
    assert states[0] == states[1]
    assert {row["kind"] for row in states[0][1]["results"]} == {"official", "baseline"}
