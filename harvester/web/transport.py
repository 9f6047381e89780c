"""One HTTP exchange, bounded in time and size. No redirects, retries, cookies, proxies or saved passwords."""

from __future__ import annotations

import math
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from http.client import responses
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, InvalidHeader

from harvester.web.guard import Guard, PrivateAddressError
from harvester.web.messages import Answer, Request
from harvester.web.options import WebOptions

AGENT = "harvester"
TOO_LARGE = "it is larger than the limit"
_USUAL_HEADERS = {"Accept": "*/*", "Accept-Encoding": "gzip", "Connection": "close"}
_TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_MEDIA = ("image/", "video/", "audio/", "font/")
_KNOWN_CAUSES = (PrivateAddressError, socket.gaierror, ConnectionError, TimeoutError)
_PUNCTUATION = " !#$%&'*+,-./:;<=>?@[]^_`{|}~"

_Dial = Callable[[str, int], socket.socket]


class Transport:
    def __init__(self, options: WebOptions) -> None:
        self._options = options
        self._guard = Guard()
        contact = quote(options.contact.strip(), safe=_PUNCTUATION) or "no contact given"
        self._agent = f"{AGENT}/{version('instance-harvester')} ({contact}) python-requests/{requests.__version__}"

    def send(self, request: Request) -> Answer:
        timeout = self._options.timeout
        with ExitStack() as cleanup:
            deadline = cleanup.enter_context(closing(_Deadline(timeout)))

            def dial(host: str, port: int) -> socket.socket:
                return deadline.watch(self._guard.connect(host, port, timeout, may_be_private=request.may_be_private))

            adapter = cleanup.enter_context(closing(_DiallingAdapter(dial)))
            headers = {"User-Agent": self._agent, **_USUAL_HEADERS, **request.headers, **request.secret_headers}
            prepared = requests.Request("GET", request.url, headers=headers).prepare()
            try:
                trusted = os.environ.get("REQUESTS_CA_BUNDLE") or True
                with adapter.send(prepared, stream=True, timeout=timeout, verify=trusted) as response:
                    answer = self._receive(request, response)
            except (OSError, HTTPError, ValueError, PrivateAddressError) as error:
                answer = _explain(request.url, error)
            if deadline.passed:
                return Answer(request.url).failing(f"no whole answer came within {timeout:g} s", transient=True)
            return answer

    def _receive(self, request: Request, response: requests.Response) -> Answer:
        url, status = request.url, response.status_code
        limit = self._options.max_sitemap_bytes if request.is_sitemap else self._options.max_bytes
        headers = {name.lower(): value for name, value in response.headers.items()}
        body = bytearray()
        if not (response.is_redirect or headers.get("content-type", "").startswith(_MEDIA)):
            for chunk in response.iter_content(1 << 16):
                body += chunk
                if len(body) > limit:
                    return Answer(url).failing(f"{TOO_LARGE} of {limit:,} bytes")
        wait = 0.0
        with suppress(InvalidHeader):
            wait = Retry().parse_retry_after(headers.get("retry-after", "0"))
        answer = Answer(url, status, headers, bytes(body), wait=wait)
        if status < 300 or answer.location:
            return answer
        problem = f"HTTP {status} {responses.get(status, '')}".strip()
        return answer.failing(problem, transient=status in _TRANSIENT_STATUSES)


def _explain(url: str, error: BaseException) -> Answer:
    """Name the first cause, which the HTTP libraries wrap in several layers."""
    answer, cause = Answer(url), error
    while not isinstance(cause, _KNOWN_CAUSES) and (inner := cause.__cause__ or cause.__context__):
        cause = inner
    if isinstance(cause, PrivateAddressError):
        return answer.failing(str(cause))
    if isinstance(cause, socket.gaierror):
        return answer.failing("its host was not found", transient=True)
    if isinstance(error, requests.exceptions.SSLError):
        return answer.failing(f"the secure connection failed ({getattr(cause, 'verify_message', cause)})")
    if isinstance(error, requests.exceptions.ChunkedEncodingError | requests.exceptions.ContentDecodingError):
        return answer.failing("the answer was cut short or damaged", transient=True)
    detail = getattr(cause, "strerror", None) or type(cause).__name__
    return answer.failing(f"the connection failed ({detail})", transient=True)


class _Deadline:
    """Cuts a connection when time is up. A socket's own time-out starts anew with each byte that trickles in."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._cleanup = ExitStack()
        self._due = math.inf

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._due

    def watch(self, connection: socket.socket) -> socket.socket:
        handle = self._cleanup.enter_context(connection.dup())  # TLS takes the original over
        self._due = time.monotonic() + self._seconds
        timer = threading.Timer(self._seconds, self._cut, [handle])
        timer.daemon = True
        self._cleanup.callback(timer.cancel)
        timer.start()
        return connection

    def _cut(self, handle: socket.socket) -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._cleanup.close()


class _DialledConnection(HTTPConnection):
    def __init__(self, *args: Any, dial: _Dial, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._dial = dial

    def _new_conn(self) -> socket.socket:
        return self._dial(self.host, self.port)


class _DialledTLSConnection(_DialledConnection, HTTPSConnection):
    """Certificates are still checked against the host's name."""


class _DiallingAdapter(HTTPAdapter):
    """Takes its sockets from `dial`."""

    def __init__(self, dial: _Dial) -> None:
        super().__init__()
        self._dial = dial

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _DialledTLSConnection if pool.scheme == "https" else _DialledConnection
        pool.conn_kw["dial"] = self._dial
        return pool
