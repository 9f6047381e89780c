"""A mailbox to a table of contacts and a social graph.

python examples/contacts.py examples/office/mail.mbox examples/office/pages
"""

import mailbox
import re
import sys
from collections import Counter, defaultdict
from contextlib import closing
from email import message_from_binary_file, policy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from harvester import Workspace
from harvester.coref.pages import page_identifiers
from harvester.coref.records import resolve_records
from harvester.index import Index
from harvester.taggers.files import train_on_files
from harvester.text.language import load_language

SIGNATURES = Path(__file__).with_name("office") / "signatures.txt"  # a few labelled ones; add some like your own


class Letter(NamedTuple):
    people: list[tuple[str, str]]  # names and addresses, the sender's first
    text: str
    signature: str


def read_letters(path: Path) -> list[Letter]:
    letters = []
    with closing(mailbox.mbox(path, lambda file: message_from_binary_file(file, policy=policy.default), False)) as box:
        for message in box:
            if message["From"] and message["From"].addresses:
                headers = [header for name in ("From", "To", "Cc") for header in message.get_all(name, [])]
                people = [(a.display_name, a.addr_spec.lower()) for header in headers for a in header.addresses]
                body = message.get_body(["plain"])
                lines = body.get_content().splitlines() if body else []
                text, _, signature = "\n".join(line.rstrip() for line in lines if line[:1] != ">").partition("\n--\n")
                letters.append(Letter(people, text, signature))
    if not letters:
        sys.exit(f"{path} holds no message with a sender. Name a mailbox in mbox format.")
    return letters


def merge_identities(letters: list[Letter]) -> dict[str, str]:
    """Each address's owner. An address goes by its fullest name, and addresses whose names match are one person's."""
    names: dict[str, str] = {}
    for name, address in (person for letter in letters for person in letter.people):
        names[address] = max(names.get(address, ""), name, key=len)
    clusters = resolve_records([list(names.values())]).clusters.tolist()
    first: dict[int, str] = {}
    return {
        address: first.setdefault(cluster, name or address)
        for (address, name), cluster in zip(names.items(), clusters, strict=True)
    }


def contacts_and_links(mail: Path, pages: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    letters = read_letters(mail)
    owners, tagger, stop_words = merge_identities(letters), train_on_files([SIGNATURES]), load_language().word_traits
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    words: dict[str, Counter[str]] = defaultdict(Counter)
    links: Counter[tuple[str, str]] = Counter()
    for letter, mentions in zip(letters, tagger.tag(letter.signature for letter in letters), strict=True):
        sender, *recipients = (owners[address] for _, address in letter.people)
        fields[sender] |= {mention.label: mention.text for mention in mentions}
        words[sender].update(word for word in re.findall(r"[^\W\d]{4,}", letter.text.lower()) if word not in stop_words)
        links.update((sender, recipient) for recipient in dict.fromkeys(recipients))

    people = list(dict.fromkeys(owners.values()))
    with TemporaryDirectory() as scratch:
        Workspace(scratch).index(pages)
        home_pages = page_identifiers(Index(Path(scratch, "index")), people)
    users = Counter(word for counts in words.values() for word in counts)
    contacts = [
        dict.fromkeys(["title", "employer", "phone"], "")
        | fields[name]
        | {
            "name": name,
            "addresses": ", ".join(address for address, owner in owners.items() if owner == name),
            "home page": home_page or "",
            "keywords": ", ".join(sorted(words[name], key=lambda word: -words[name][word] / users[word])[:3]),
        }
        for name, home_page in zip(people, home_pages, strict=True)
    ]
    columns = ["name", "addresses", "title", "employer", "phone", "home page", "keywords"]
    graph = pd.DataFrame([(*link, count) for link, count in links.items()], columns=["source", "target", "messages"])
    return pd.DataFrame(contacts, columns=columns), graph


if __name__ == "__main__":
    for table in contacts_and_links(Path(sys.argv[1]), Path(sys.argv[2])):
        print(table.to_string(index=False), end="\n\n")
