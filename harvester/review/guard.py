"""Keeps other sites out of the workspace, and harvested text out of the page's code."""

from __future__ import annotations

import re

from flask import Response, abort, request

# Any port will do, so that the page works through an SSH tunnel.
_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)


def refuse_strangers() -> None:
    """A site can point its own name at loopback, which changes Host, or call loopback, which changes Origin."""
    host = request.headers.get("Host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        abort(403, "The review page answers only as 127.0.0.1 or localhost. Use the address that `serve` printed.")
    own = f"http://{host}"
    # Links and images carry no Origin. Another site may link to the page, but not to its data.
    from_elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if request.headers.get("Origin", own) != own or (from_elsewhere and request.path != "/"):
        abort(403, "The review page takes no requests from other sites.")


def restrict(response: Response) -> Response:
    response.headers.update(
        {
            "Content-Security-Policy": _POLICY,
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }
    )
    return response
