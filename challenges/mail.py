from collections.abc import Iterable

from jobs.mail import queue_mail

from .models import Challenge


def mail_about(challenge: Challenge, *, to: Iterable[str], subject: str, body: str) -> None:
    """Its subject names the challenge, and its failure shows on that challenge's dashboard."""
    queue_mail(to=to, subject=f"[{challenge}] {subject}", body=body, scope=challenge.job_scope)
