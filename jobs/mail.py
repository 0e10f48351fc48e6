"""Mail goes out from a worker, so a slow mail server delays no upload."""

from collections.abc import Callable, Iterable
from email.header import Header

from django.core import mail

from .execution.claims import Claim
from .handlers import queue_jobs
from .models import Job


def queue_mail(*, to: Iterable[str], subject: str, body: str, scope: str) -> None:
    """Queue one message for each address, so that nobody learns the others'."""
    subject = " ".join(subject.split())
    queue_jobs(
        "send_mail", [{"to": address, "subject": subject, "body": body} for address in to], scope=scope
    )


def send_mail(claim: Claim, *, to: str, subject: str, body: str) -> None:
    mail.send_mail(_literal(subject), body, None, [to])
    with claim.finishing():
        # The address must not outlive its owner's account.
        Job.objects.filter(id=claim.job.id).update(arguments={})


def forget_in_unsent_mail(address: str, *, redact: Callable[[str], str]) -> None:
    """Delete the waiting and failed mail to an address, and redact other mail that mentions it."""
    unsent = Job.objects.filter(name="send_mail")
    unsent.filter(arguments__to__iexact=address).delete()
    for job in unsent.filter(arguments__body__icontains=address).select_for_update():
        job.arguments["body"] = redact(job.arguments["body"])
        job.save(update_fields=["arguments"])


def _literal(subject: str) -> str:
    """Encode a subject that looks encoded already, which a mail program would otherwise decode."""
    return " ".join(Header(subject, "utf-8").encode().split()) if "=?" in subject else subject
