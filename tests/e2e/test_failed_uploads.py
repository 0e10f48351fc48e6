"""When an upload isn't taken, the form names the cause."""

import os
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from baremo.demo.examples import FOLDER
from tests.fixtures.browser import log_in

SAMPLE = FOLDER / "oncology/try/norm-run.zip"


@pytest.fixture
def run_file(tmp_path):
    path = tmp_path / SAMPLE.name
    path.write_bytes(SAMPLE.read_bytes())
    return path


@pytest.fixture
def filled_form(demo_server, new_page, run_file):
    def fill(team=0):
        page = new_page()
        log_in(page, demo_server, demo_server.accounts["teams"][team])
        page.goto(f"{demo_server.url}/challenges/oncology/submit/")
        page.get_by_role("radio", name="Norm").check()
        page.locator("[name=file]").set_input_files(run_file)
        return page

    return fill


def assert_submit_says(page, cause):
    page.get_by_role("button", name="Submit run").click()
    expect(page.locator("form[data-upload]")).to_contain_text(cause)
    expect(page.locator("form[data-upload]")).not_to_contain_text("may not have arrived")


def test_after_a_log_out(filled_form):
    page = filled_form()
    page.context.clear_cookies(name="sessionid")
    assert_submit_says(page, "You are logged out, so nothing was saved.")


def test_after_logging_in_again_in_another_tab(demo_server, filled_form):
    page = filled_form()
    page.context.clear_cookies()
    log_in(page.context.new_page(), demo_server, demo_server.accounts["teams"][0])
    assert_submit_says(page, "The form has expired. Nothing was saved.")


def test_after_being_removed_from_the_team(demo_server, filled_form):
    page = filled_form(team=1)
    with closing(sqlite3.connect(*demo_server.data_dir.glob("*.sqlite3"))) as database, database:
        database.execute(
            "DELETE FROM challenges_membership "
            "WHERE user_id = (SELECT id FROM accounts_user WHERE email = ?)",
            [demo_server.accounts["teams"][1]["email"]],
        )
    assert_submit_says(page, "Only a team's members may do this. Create or join a team first.")


def test_after_the_file_was_written_again_and_then_chosen_again(filled_form, run_file):
    page = filled_form()
    later = run_file.stat().st_mtime + 60
    os.utime(run_file, (later, later))
    assert_submit_says(page, "norm-run.zip was changed or moved after you chose it, so nothing was sent.")
    page.locator("[name=file]").set_input_files(run_file)
    page.get_by_role("button", name="Submit run").click()
    expect(page.locator("#status")).to_have_text("Scored")


def test_only_a_cut_connection_leaves_it_unsure(filled_form):
    page = filled_form()
    page.route("**/submit/**", lambda route: route.abort())
    page.get_by_role("button", name="Submit run").click()
    expect(page.locator("form[data-upload]")).to_contain_text("may not have arrived")
