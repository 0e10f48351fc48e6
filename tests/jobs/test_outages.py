import errno
import smtplib
import socket
import ssl

import pytest
from botocore.exceptions import ClientError, EndpointConnectionError
from django.db import Error, connection
from s3transfer.exceptions import RetriesExceededError

from jobs.execution.outages import Outage, outage_behind


def s3_reply(status, code=""):
    return ClientError({"ResponseMetadata": {"HTTPStatusCode": status}, "Error": {"Code": code}}, "PutObject")


@pytest.mark.parametrize(
    ("error", "outage"),
    [
        (OSError(errno.ENOSPC, ""), Outage.DISK_FULL),
        (OSError(errno.EDQUOT, ""), Outage.DISK_FULL),
        (OSError(errno.EIO, ""), Outage.SERVICE),
        (ConnectionRefusedError(), Outage.SERVICE),
        (EndpointConnectionError(endpoint_url="http://127.0.0.1"), Outage.SERVICE),
        (s3_reply(503), Outage.SERVICE),
        (s3_reply(507), Outage.DISK_FULL),
        (s3_reply(403), None),
        (s3_reply(429), Outage.SERVICE),
        (s3_reply(400, "RequestTimeout"), Outage.SERVICE),
        (s3_reply(400, "InvalidArgument"), None),
        (RetriesExceededError(OSError()), Outage.SERVICE),
        (ssl.SSLEOFError(), Outage.SERVICE),
        (ssl.SSLCertVerificationError(), None),
        (smtplib.SMTPRecipientsRefused({}), None),
        (smtplib.SMTPConnectError(421, "Busy"), Outage.SERVICE),
        (smtplib.SMTPAuthenticationError(535, "Wrong password"), None),
        (socket.gaierror(socket.EAI_AGAIN, ""), Outage.SERVICE),
        (FileNotFoundError(errno.ENOENT, ""), None),
        (ValueError(), None),
    ],
    ids=repr,
)
def test_what_counts_as_an_outage_even_inside_another_error(error, outage):
    wrapper = RuntimeError()
    wrapper.__context__ = error
    assert (outage_behind(error), outage_behind(wrapper)) == (outage, outage)


@pytest.mark.django_db
def test_a_wrong_query_is_no_outage():
    """SQLite raises OperationalError for it, as for a lock."""
    with pytest.raises(Error) as raised, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM no_such_table")
    assert outage_behind(raised.value) is None
