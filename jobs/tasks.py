from .handlers import JobType, register
from .mail import send_mail

register(JobType("send_mail", "Sending mail", send_mail, describe=lambda subject="", **_: subject))
