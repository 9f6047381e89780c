"""Search services, one module each."""

from __future__ import annotations

import re

from harvester.model.errors import UsageError
from harvester.web.client import Client
from harvester.web.options import WebOptions
from harvester.web.pages import Pages
from harvester.web.services.base import Service
from harvester.web.services.brave import Brave
from harvester.web.services.mediawiki import MediaWiki
from harvester.web.services.searxng import SearXNG

_LANGUAGE = re.compile(r"[a-z]{2,12}(?:-[a-z]{1,12})*")


def open_service(service: str, client: Client, pages: Pages, options: WebOptions, language: str) -> Service:
    """Check a service's name and settings. Nothing is requested yet."""
    kind, _, detail = service.strip().partition(":")
    match kind.lower():
        case "wikipedia" if _LANGUAGE.fullmatch(edition := detail.lower() or language or "en"):
            return MediaWiki(f"https://{edition}.wikipedia.org/", client, pages, options)
        case "http" | "https":
            return MediaWiki(client.name_host(service), client, pages, options)
        case "searxng" if detail:
            return SearXNG(detail, client, pages, language)
        case "brave" if not detail:
            return Brave(client, pages, language, store_results=options.store_brave_results)
    raise UsageError(
        f"Unknown web service {kind!r}{' in that form' if detail else ''}. Choose from: wikipedia, "
        "wikipedia:LANGUAGE (such as wikipedia:de), the URL of a MediaWiki, searxng:URL, brave."
    )
