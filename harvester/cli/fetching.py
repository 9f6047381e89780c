"""The options of every command that can fetch from the web."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

from harvester.web import WebOptions
from harvester.web.options import CONTACT_VARIABLE

DEFAULTS = WebOptions()


def _web_options(
    pages: Annotated[int | None, Option(metavar="N", help="The most web pages to fetch.")] = None,
    requests: Annotated[int | None, Option(metavar="N", help="The most web requests to make.")] = None,
    contact: Annotated[
        str,
        Option(
            envvar=CONTACT_VARIABLE,
            metavar="ADDRESS",
            show_default=False,
            help="Your e-mail address or URL, which sites are told.",
        ),
    ] = "",
    delay: Annotated[float | None, Option(metavar="SECONDS", help="The pause between requests to one host.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="The longest wait for one answer.")] = DEFAULTS.timeout,
    private_hosts: Annotated[
        list[str] | None, Option("--private-host", metavar="HOST", help="A host that may have a private address.")
    ] = None,
    refresh: Annotated[bool, Option("--refresh", help="Fetch cached pages again.")] = False,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Fetch again only the pages that failed.")] = False,
) -> WebOptions:
    return WebOptions(
        contact, requests, pages, delay, timeout,
        private_hosts=tuple(private_hosts or ()), refresh=refresh, retry_failed=retry_failed,
    )  # fmt: skip


def with_web_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the parameters of `_web_options` in place of the command's parameter `web_options`."""
    shared = signature(_web_options, eval_str=True).parameters
    own = signature(command, eval_str=True)
    parameters: list[Parameter] = []
    for parameter in own.parameters.values():
        parameters += shared.values() if parameter.name == "web_options" else [parameter]

    @wraps(command)
    def expanded(**values: Any) -> None:
        web_options = _web_options(**{name: values.pop(name) for name in shared})
        command(**values, web_options=web_options)

    expanded.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    return expanded
