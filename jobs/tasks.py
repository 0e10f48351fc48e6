from email.header import Header

from django.core import mail

from .execution.claims import Claim
from .handlers import handles
from .models import Job


@handles("send_mail")
def send_mail(claim: Claim, *, to: str, subject: str, body: str) -> None:
    mail.send_mail(_literal(subject), body, None, [to])
    with claim.finishing():
        # The address must not outlive its owner's account.
        Job.objects.filter(id=claim.job.id).update(arguments={})


def _literal(subject: str) -> str:
    """Encode a subject that looks encoded already, which a mail program would otherwise decode."""
    return " ".join(Header(subject, "utf-8").encode().split()) if "=?" in subject else subject
