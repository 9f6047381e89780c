"""Harvest from a real MediaWiki on this machine, then stop the wiki and harvest again from the cache.

    apt-get install --no-install-recommends mediawiki php-cli php-sqlite3 php-intl
    python bench/mediawiki.py DATA/formats/enwiki-sample.xml.bz2 countries

The wiki listens on loopback only, keeps its data in a temporary folder, and has every way of calling out turned off.
"""

from __future__ import annotations

import argparse
import bz2
import os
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

from harvester import IndexReport, WebOptions, Workspace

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
    pages = bz2.decompress(dump.read_bytes()) if dump.suffix == ".bz2" else dump.read_bytes()
    maintain("importDump.php", f"--conf={settings}", "--no-updates", stdin=pages)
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


def harvest(label: str, folder: Path, url: str, arguments: argparse.Namespace) -> list[tuple[str, float]]:
    options = WebOptions(requests=arguments.requests, wikitext=arguments.wikitext)
    started = time.perf_counter()
    result = Workspace(folder).harvest(arguments.name, arguments.seed, web=url, web_options=options)
    seconds, indexed = time.perf_counter() - started, result.indexed or IndexReport()
    print(f"{label}: {seconds:.1f} s, {indexed.documents} pages added, {len(indexed.skipped)} skipped")
    print(f"  {len(result.accepted)} accepted: {', '.join(row.name for row in result.accepted[:30])}")
    return [(row.name, row.confidence) for row in result.candidates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dump", type=Path, help="a MediaWiki XML dump, plain or bz2")
    parser.add_argument("name", help="the class to harvest")
    parser.add_argument("--seed", action="append", default=[])
    parser.add_argument("--requests", type=int, default=80)
    parser.add_argument("--wikitext", action="store_true", help="read the pages' source, many to a request")
    arguments = parser.parse_args()
    if not arguments.dump.is_file():
        parser.error(f"{arguments.dump} is not a file")
    if not (shutil.which("php") and MEDIAWIKI.is_dir()):
        sys.exit("Skipped: this needs Debian's packages mediawiki, php-cli, php-sqlite3 and php-intl.")

    with tempfile.TemporaryDirectory() as temporary:
        first, second = Path(temporary, "first"), Path(temporary, "second")
        with serve(install(Path(temporary), arguments.dump)) as url:
            live = harvest("Live", first, url, arguments)
        shutil.copytree(first / "web", second / "web")
        reruns = {"Offline, from the cache alone": second, "Offline, in the same workspace": first}
        differing = [label for label, folder in reruns.items() if harvest(label, folder, url, arguments) != live]
    if not live:
        sys.exit("The harvest found nothing.")
    if differing:
        sys.exit(f"These gave another list than the live run: {'; '.join(differing)}.")
    print("Both offline runs gave the same list as the live run.")


if __name__ == "__main__":
    main()
