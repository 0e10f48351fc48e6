"""Kombu's Redis transport, mended for an outage."""

from typing import Any

from kombu.transport import redis, virtual


class QoS(redis.QoS):
    def ack(self, delivery_tag: Any) -> None:
        # Kombu frees a slot only once Redis has heard. With none free, it never asks again or reconnects.
        # The symptom: https://github.com/celery/celery/issues/10302
        try:
            super().ack(delivery_tag)
        except Exception:
            virtual.QoS.ack(self, delivery_tag)
            raise


def mend_redis_transport() -> None:
    """Patch the transport in place, since one of our own would lose the TLS of a rediss:// address."""
    redis.Channel.QoS = QoS
