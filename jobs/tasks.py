from django.core import mail

from .claims import Claim
from .handlers import handles
from .models import Job


@handles("send_mail")
def send_mail(claim: Claim, *, to: str, subject: str, body: str) -> None:
    mail.send_mail(subject, body, None, [to])
    with claim.finishing():
        # The address must not outlive its owner's account.
        Job.objects.filter(id=claim.job.id).update(arguments={})
