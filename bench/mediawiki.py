"""Harvest from a real MediaWiki on this machine, then stop the wiki and harvest again from the cache.

    apt-get install --no-install-recommends mediawiki php-cli php-sqlite3 php-intl
    python -m bench.mediawiki [--wikitext]

The wiki listens on loopback only, keeps its data in a temporary folder, and has every way of calling out turned off.
"""

from __future__ import annotations

import argparse
import bz2
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bench.cases import unpack
from bench.figures import note
from harvester import IndexReport, WebOptions, Workspace

DUMP, CLASS, REQUESTS = "enwiki-sample.xml.bz2", "countries", 80
MEDIAWIKI = Path("/usr/share/mediawiki")
PHP = [
    "php",
    *("-d", "allow_url_fopen=0"),
    *("-d", "disable_functions=curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,mail"),
]
SETTINGS = """
$wgPingback = false;
$wgUseInstantCommons = false;
$wgEnableEmail = false;
$wgEnableUploads = false;
$wgEnableScaryTranscluding = false;
$wgJobRunRate = 0;
$wgCacheDirectory = __DIR__ . '/cache';
$wgDBerrorLog = false;
$wgDebugLogGroups = [];
wfLoadExtension( 'Cite' );
wfLoadExtension( 'ParserFunctions' );
"""


class Run(NamedTuple):
    seconds: float
    pages: int
    rows: list[tuple[str, float]]


def maintain(script: str, *arguments: str, stdin: bytes = b"") -> None:
    command = [*PHP, str(MEDIAWIKI / "maintenance" / script), *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{script} failed:\n{(done.stdout + done.stderr).decode(errors='replace')[-2000:]}")


def install(folder: Path, dump: Path) -> Path:
    """Make a wiki that holds the dump's pages, and return its settings file."""
    settings = folder / "LocalSettings.php"
    maintain(
        "install.php",
        *("--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", "--scriptpath=", "--skins=Vector"),
        *("--server=http://127.0.0.1", f"--pass={secrets.token_hex()}", "Sample", "Admin"),
    )
    settings.write_text(settings.read_text() + SETTINGS + "$wgServer = getenv( 'WIKI_SERVER' ) ?: $wgServer;\n")
    maintain("importDump.php", f"--conf={settings}", "--no-updates", stdin=bz2.decompress(dump.read_bytes()))
    maintain("rebuildtextindex.php", f"--conf={settings}")
    return settings


@contextmanager
def serve(settings: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    server = subprocess.Popen(
        [*PHP, "-q", "-S", address, "-t", str(MEDIAWIKI)],
        env={**os.environ, "MW_CONFIG_FILE": str(settings), "WIKI_SERVER": f"http://{address}"},
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        if server.stderr and "started" not in (line := server.stderr.readline()):
            sys.exit(f"PHP did not start: {line}")
        yield f"http://{address}/"
    finally:
        server.terminate()
        server.wait()


def harvest(folder: Path, url: str, options: WebOptions) -> Run:
    started = time.perf_counter()
    result = Workspace(folder).harvest(CLASS, web=url, web_options=options)
    seconds, indexed = time.perf_counter() - started, result.indexed or IndexReport()
    note(f"{len(indexed.skipped)} pages skipped", ", ".join(row.name for row in result.accepted[:30]))
    return Run(seconds, indexed.documents, [(row.name, row.confidence) for row in result.candidates])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--wikitext", action="store_true", help="read the pages' source, many to a request")
    options = WebOptions(requests=REQUESTS, wikitext=parser.parse_args().wikitext)
    if not (shutil.which("php") and MEDIAWIKI.is_dir()):
        sys.exit("This benchmark needs Debian's packages mediawiki, php-cli, php-sqlite3 and php-intl.")
    version = re.findall(r"'MW_VERSION', '(\d+\.\d+)", (MEDIAWIKI / "includes" / "Defines.php").read_text("utf-8"))[0]

    with tempfile.TemporaryDirectory() as temporary:
        first, second = Path(temporary, "first"), Path(temporary, "second")
        with serve(install(Path(temporary), unpack() / "formats" / DUMP)) as url:
            live = harvest(first, url, options)
        shutil.copytree(first / "web", second / "web")
        cached, again = harvest(second, url, options), harvest(first, url, options)
    if not live.rows:
        sys.exit("The harvest found nothing.")
    for run, where in (cached, "from the cache alone"), (again, "in the same workspace"):
        if run.rows != live.rows:
            sys.exit(f"With the wiki stopped, a harvest {where} gave another list than the live one.")
    print(f"A harvest read {live.pages} pages of MediaWiki {version} in {live.seconds:.0f} s.", end=" ")
    print(f"With the wiki stopped, the cache gave the same list in {cached.seconds:.0f} s.")


if __name__ == "__main__":
    main()
