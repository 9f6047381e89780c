"""A made-up internet of loopback servers.

Name resolution and connecting are both replaced for every test here. A connection reaches a server that the test
started or is refused, whatever the code under test does.
"""

import errno
import html
import itertools
import json
import socket
import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
import trustme

from harvester.model.document import Document, Skipped
from harvester.web import Web, WebOptions, client, pacing


class Clock:
    """Stands in for sleeping, so that a wait of minutes takes no time and can be read off exactly."""

    now = 0.0

    def monotonic(self):
        return self.now

    def wait(self, seconds):
        self.now += seconds
        return False

    def set(self):
        pass


@dataclass
class Seen:
    path: str
    query: dict
    headers: dict
    time: float


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts, site = urlsplit(self.path), self.server.site
        self.query = dict(parse_qsl(parts.query, keep_blank_values=True))
        site.log.append(Seen(parts.path, self.query, dict(self.headers), site.clock.now))
        route = site.routes.get(parts.path, 404)
        if isinstance(route, list):  # one reply after another; the last one stays
            route = route.pop(0) if len(route) > 1 else route[0]
        if (reply := route(self) if callable(route) else route) is not None:
            self.reply(*reply if isinstance(reply, tuple) else [reply])

    def reply(self, body, headers=None):
        """A number is a status, a dictionary is JSON, and text is a page."""
        status, body = (body, b"") if isinstance(body, int) else (200, body)
        kind = "application/json" if isinstance(body, dict) else "text/html; charset=utf-8"
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def server_bind(self):
        self.socket.bind(self.server_address)  # the usual one also looks up its own name

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose


class Site:
    def __init__(self, url, routes, clock):
        self.url, self.routes, self.clock, self.log = url, routes, clock, []

    @property
    def paths(self):
        return [seen.path for seen in self.log]

    def times(self, path):
        return [seen.time for seen in self.log if seen.path == path]


class Internet:
    def __init__(self, authority):
        self.clock = Clock()
        self.names = {}  # to addresses, or to a function that gives them
        self.wires = {}  # (address, port) to the loopback server that stands in for it
        self.dialled = []
        self.finished = threading.Event()
        self._authority = authority
        self._servers = []
        self._numbers = itertools.count(1)

    def serve(self, url, routes, address=None, certified=None):
        parts = urlsplit(url)
        address = address or f"11.0.0.{next(self._numbers)}"
        server = Server(("127.0.0.1", 0), Handler)
        if parts.scheme == "https":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._authority.issue_cert(certified or parts.hostname).configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.site = Site(url, routes, self.clock)
        self.names[parts.hostname] = [address]
        self.wires[address, parts.port or (443 if parts.scheme == "https" else 80)] = server.socket.getsockname()
        self._servers.append(server)
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        return server.site

    def resolve(self, host, port, *args, **kwargs):
        found = self.names.get(host)
        if found is None:
            try:
                found = [host if ":" in host else socket.inet_ntoa(socket.inet_aton(host))]
            except OSError:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known") from None
        found = found() if callable(found) else found
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in found]

    def wire_for(self, address):
        self.dialled.append(address[0])
        if address not in self.wires:
            raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused")
        return self.wires[address]

    def close(self):
        self.finished.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()
        # No request may outlive the stand-ins for resolving and connecting.
        for thread in threading.enumerate():
            if thread.name.startswith("harvester-web"):
                thread.join()


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(autouse=True)
def internet(monkeypatch, authority, tmp_path):
    internet, connect = Internet(authority), socket.socket.connect
    monkeypatch.setattr(socket, "getaddrinfo", internet.resolve)
    monkeypatch.setattr(socket.socket, "connect", lambda self, address: connect(self, internet.wire_for(address)))
    monkeypatch.setattr(pacing, "time", internet.clock)
    monkeypatch.setattr(client, "threading", SimpleNamespace(Event=lambda: internet.clock))
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    monkeypatch.delenv("HARVESTER_CONTACT", raising=False)
    monkeypatch.delenv("BRAVE_API_KEY", raising=False)
    yield internet
    internet.close()


class Outcome:
    def __init__(self, items):
        self.items = list(items)
        self.documents = [item for item in self.items if isinstance(item, Document)]
        self.sources = [document.source for document in self.documents]
        self.titles = [document.passages[0].text for document in self.documents]
        self.skipped = dict(item for item in self.items if isinstance(item, Skipped))


class Run:
    """A `Web` whose calls are run to their end."""

    def __init__(self, folder, **options):
        self.web = Web(folder, WebOptions(**options))

    def crawl(self, *urls, relevance=None):
        return Outcome(self.web.crawl(urls, relevance))

    def search(self, service, *queries):
        return Outcome(self.web.search(service, queries))


@pytest.fixture
def run(tmp_path):
    """Starts a run. All the runs of a test share one cache."""
    return lambda **options: Run(tmp_path / "cache", **options)


@pytest.fixture
def page():
    def make(title, *links):
        anchors = "".join(f'<a href="{html.escape(link)}">link</a> ' for link in links)
        return f"<!doctype html><title>{title}</title><p>About {title}.</p>{anchors}"

    return make


@pytest.fixture
def searxng(internet):
    """Starts a SearXNG, on the user's own machine, whose every search finds the given addresses."""

    def start(*urls):
        def search(request):
            found = urls if request.query["pageno"] == "1" else []
            return {"results": [{"url": url, "content": "snippet"} for url in found], "unresponsive_engines": []}

        return internet.serve("http://localhost:8888", {"/search": search}, "127.0.0.1")

    return start
