"""Serving requests so that a slow client holds no thread.

An event loop receives each body and sends each reply, and only Django's work between them takes one of a few
threads. Django's own ASGI handler would start a thread and a database connection for every request, read a
body of any size, and hold a whole download in memory.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone

from submissions.intake.middleware import is_too_large
from submissions.intake.uploads import last_byte_at

from .unavailable import STALLED, notice_for

THREADS = 8
BLOCK_BYTES = 2**18
"""How much of a body or a download is held in memory."""

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(THREADS, "request")

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        body = SpooledTemporaryFile(BLOCK_BYTES)  # noqa: SIM115 - closing may meet a full disk
        try:
            request, refusal = self.create_request(scope, body)
            is_still_sending = not request or await _receive_body(request, receive, body)
            response = refusal or await self._in_thread(self._respond, request, timezone.now())
            if is_still_sending and isinstance(response, HttpResponse):
                response["Content-Length"] = len(response.content)
                send = partial(_send_and_linger, receive, send)
            await self._send(response, receive, send)
        except (RequestAborted, TimeoutError):
            pass  # The client is gone, or has stopped reading.
        finally:
            with suppress(OSError):
                body.close()

    def _respond(self, request: ASGIRequest, received_at: datetime) -> HttpResponseBase:
        last_byte_at.set(received_at)
        signals.request_started.send(type(self), scope=request.scope)
        response = self.get_response(request)
        if not response.streaming:
            with suppress(OSError):
                response.close()
        return response

    async def _send(self, response: HttpResponseBase, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Mapping[str, Any]) -> None:
            await asyncio.wait_for(send(message), settings.STALL_SECONDS)

        if not isinstance(response, StreamingHttpResponse):
            await self.send_response(response, send_in_time)
            return
        if isinstance(response, FileResponse):
            response.block_size = BLOCK_BYTES
        response.streaming_content = self._chunks(iter(response), receive)
        try:
            await self.send_response(response, send_in_time)
        finally:
            await self._in_thread(response.close)

    async def _chunks(self, content: Iterator[bytes], receive: Receive) -> AsyncIterator[bytes]:
        disconnect = asyncio.ensure_future(receive())
        try:
            while (chunk := await self._in_thread(next, content, None)) is not None:
                if disconnect.done():
                    raise RequestAborted
                yield chunk
        finally:
            disconnect.cancel()

    def _in_thread(self, function: Callable[..., Any], *arguments: Any) -> Awaitable[Any]:
        return asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)


async def _receive_body(request: Any, receive: Receive, body: IO[bytes]) -> bool:
    """Receive a body as far as the limit, and tell whether the client is still sending.

    If the body stalls or finds no room, the request gets a `notice`.
    """
    size, has_more = 0, True
    try:
        while has_more and not is_too_large(request.META.get("CONTENT_LENGTH", "")):
            message = await asyncio.wait_for(receive(), settings.STALL_SECONDS)
            if message["type"] == "http.disconnect":
                raise RequestAborted
            has_more = message["more_body"]
            size += body.write(message["body"])
            if "HTTP_TRANSFER_ENCODING" in request.META:
                request.META["CONTENT_LENGTH"] = str(size)
        body.seek(0)
    except TimeoutError:
        request.notice = STALLED
        return False
    except OSError as error:
        if not (notice := notice_for(error)):
            raise
        request.notice = notice
    return has_more


async def _send_and_linger(receive: Receive, send: Send, message: Mapping[str, Any]) -> None:
    """Send a part of a refusal. After the last, discard the rest of the request before the reply ends.

    A connection that is closed with bytes unread is reset, and the client, or the proxy, may lose the reply
    (RFC 9112, section 9.6).
    """
    if message["type"] != "http.response.body" or message["more_body"]:
        await send(message)
        return
    await send({**message, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(settings.STALL_SECONDS / 2):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
