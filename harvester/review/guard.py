"""Keeps other sites and other accounts out of the workspace, and harvested text out of the page's code."""

from __future__ import annotations

import re
import secrets

from flask import Response, abort, current_app, request

TOKEN = "REVIEW_TOKEN"  # its key in the app's configuration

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


def require_token() -> None:
    """Every account on a computer can reach loopback. Only the page's own scripts and styles are open to them."""
    bearer = request.headers.get("Authorization", "").rpartition(" ")[2]
    offered = request.args.get("token"), request.cookies.get(_cookie_name()), bearer
    if request.endpoint != "static" and not any(map(_is_token, offered)):
        abort(403, "The review page needs its token. Open the whole address that `harvester serve` printed.")


def remember_token(response: Response) -> Response:
    """The page's calls then carry it, and it need not stay in the address bar."""
    if _is_token(request.args.get("token")):
        response.set_cookie(_cookie_name(), current_app.config[TOKEN], httponly=True, samesite="Lax")
    return response


def _is_token(offered: str | None) -> bool:
    return secrets.compare_digest((offered or "").encode(), current_app.config[TOKEN].encode())


def _cookie_name() -> str:
    """Browsers share cookies among a host's ports, and each port may serve another workspace."""
    return f"harvester-{request.host.rpartition(':')[2]}"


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
