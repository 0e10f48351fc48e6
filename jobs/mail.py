"""Mail goes out from a worker, so a slow mail server delays no upload."""

from collections.abc import Iterable

from .handlers import queue_jobs


def queue_mail(*, to: Iterable[str], subject: str, body: str, scope: str) -> None:
    """One message for each address, so nobody learns the others'."""
    subject = " ".join(subject.split())
    queue_jobs(
        "send_mail", [{"to": address, "subject": subject, "body": body} for address in to], scope=scope
    )
