"""One spelling for each web address."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from requests import PreparedRequest

from harvester.model.errors import UsageError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|msclkid)=", re.I)
_LONGEST = 4000

_SITEMAP = re.compile(r"sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$", re.I)
_WIKIMEDIA = re.compile(
    r"(?:^|\.)(?:wik(?:ipedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage|imedia|idata)|mediawiki)\.org$"
)


def normalise(url: str, base: str = "") -> str | None:
    """The address as it will be requested, or None unless it is plain http(s) with no user name or password."""
    try:
        return _normalise_whole(urljoin(base, url.strip())) if len(url) <= _LONGEST else None
    except ValueError:
        return None


@lru_cache(maxsize=10_000)  # a site's pages share most of their links
def _normalise_whole(url: str) -> str | None:
    # Spelled by the library that will send it, so that the host we judge is the host it connects to.
    request = PreparedRequest()
    request.prepare_url(url, None)
    if request.url != url:
        request.prepare_url(request.url or "", None)  # the first pass may have turned %2e%2e into ..
    parts = urlsplit(request.url or "")
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or "@" in parts.netloc:
        return None
    netloc = parts.netloc.removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
    return parts._replace(netloc=netloc, query=query, fragment="").geturl()


def parse_typed(url: str) -> str:
    """Normalise an address that the user typed, or say what is wrong with it."""
    if address := normalise(url):
        return address
    if re.search(r"//[^/]*@", url):
        raise UsageError("An address with a user name or password would be stored with its pages. Leave them out.")
    raise UsageError(f"{url!r} is not a web address. Give one that starts with https:// or http://.")


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def site_of(url: str) -> str:
    """Host and port, whatever the scheme and with or without `www`."""
    return urlsplit(url).netloc.removeprefix("www.")


def names_sitemap(url: str) -> bool:
    return _SITEMAP.search(urlsplit(url).path) is not None


def is_wikimedia(host: str) -> bool:
    return _WIKIMEDIA.search(host) is not None
