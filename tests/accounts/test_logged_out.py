"""What a form, a script and a polling page meet after a log-out."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import reverse

from tests.fixtures.task import PASSWORD, client_of

pytestmark = pytest.mark.django_db


def test_logging_in_again_from_a_form_leads_back_to_its_page(task, client):
    run = task.send()
    page = run.get_absolute_url() + "?from=mail"
    asked = client.post(
        reverse("withdraw-run", args=[run.pk]), headers={"Referer": f"http://testserver{page}"}
    )
    assert "You are logged out, so nothing was saved." in client.get(asked.url).text
    assert client.post(asked.url, {"login": task.member.email, "password": PASSWORD}).url == page


@pytest.mark.parametrize("headers", [{}, {"Referer": "https://elsewhere.example.org"}])
def test_a_form_of_unknown_origin_leads_home(client, headers):
    asked = client.post(reverse("new-token"), headers=headers)
    assert parse_qs(urlsplit(asked.url).query) == {"next": ["/"]}


def test_the_address_of_a_form_explains_itself(task):
    reply = client_of(task.member).get(reverse("new-token"))
    assert (reply.status_code, reply["Allow"]) == (405, "POST")
    assert "This address only takes a form" in reply.text


def test_a_page_that_polls_is_reloaded_and_not_emptied(task, client):
    reply = client.get(reverse("team-runs", args=[task.challenge.slug]), headers={"HX-Request": "true"})
    assert reply["HX-Refresh"] == "true"
