"""The page's calls and guards, and the report that is sent to others."""

import io
import json
import socket
import zipfile

import pytest
import requests
from review_kit import serving
from selectolax.lexbor import LexborHTMLParser

from harvester.exporters import FORMATS
from harvester.review import create_app

MARK = {"class": "teas", "names": ["Assam"], "verdict": "reject"}


@pytest.fixture
def client(workspace, store):
    store(["Assam", "Sencha|Sen-cha", "<script>alert(1)</script>", "kettle"], accepted=3)
    client = create_app(workspace, "open-sesame").test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "token open-sesame"
    return client


@pytest.mark.parametrize("query", ["", "?token=", "?token=open", "?token=sésame"])
def test_nothing_is_read_or_changed_without_the_token(client, workspace, query):
    stranger = client.application.test_client()
    calls = [rule.rule for rule in client.application.url_map.iter_rules() if "POST" in rule.methods]
    assert "/api/mark" in calls
    assert stranger.get(f"/{query}").status_code == 403
    assert {stranger.post(call + query, json=MARK).status_code for call in calls} == {403}
    assert workspace["teas"].history() == []


def test_the_printed_address_lets_a_browser_in_and_is_new_each_time(client, workspace):
    with serving(workspace.folder) as address, requests.Session() as browser:
        browser.trust_env = False
        page, _, token = address.partition("?token=")
        assert browser.post(f"{page}api/mark", json=MARK).status_code == 403
        assert browser.get(address).ok
        assert browser.post(f"{page}api/mark", json=MARK).ok
    assert create_app(workspace).test_client().get(f"/?token={token}").status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, workspace, headers):
    assert client.post("/api/mark", json=MARK, headers=headers).status_code == 403
    assert workspace["teas"].history() == []


def test_the_page_itself_is_heard_on_any_port(client, workspace):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}
    response = client.post("/api/mark", json=MARK, headers=headers)
    assert workspace["teas"].find("Assam").mark == "reject"
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("call", "body", "words"),
    [
        ("mark", [], "JSON object"),
        ("mark", {**MARK, "names": "Assam"}, "list"),
        ("mark", {**MARK, "names": [1]}, "strings"),
        ("mark", {**MARK, "verdict": "maybe"}, "accept, reject"),
        ("mark", {**MARK, "class": "tees"}, "Did you mean 'teas'"),
        ("cut", {"class": "teas", "confidence": 1.5}, "from 0 to 1"),
        ("rename", {"class": "teas", "names": ["Assam"]}, "lacks 'to'"),
        ("mark", {"class": "teas", "ids": ["0123456789ab"], "verdict": "accept"}, "no longer listed"),
        ("read", {"class": "teas", "source": "notes.txt"}, "Add some under Documents"),
        ("plan-upload", {"paths": ["a.txt"], "sizes": [-1]}, "size in bytes"),
        ("index", {"paths": ["."], "encoding": "klingon"}, "Unknown encoding"),
        ("export", {"class": "teas", "format": "skso"}, "skos"),
    ],
)
def test_a_wrong_call_is_explained(client, workspace, call, body, words):
    response = client.post(f"/api/{call}", json=body)
    assert response.status_code in (400, 409)
    assert words in response.json["error"]
    assert "`harvester" not in response.json["error"]
    assert workspace["teas"].history() == []


def test_a_class_name_is_never_read_as_a_file(client):
    assert "holds no documents" in client.post("/api/harvest", json={"name": "missing.toml"}).text


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"gate", "conll"}))
def test_a_download_is_the_export(client, workspace, name):
    workspace.export("teas", expected := io.StringIO(), name)
    response = client.post("/api/export", json={"class": "teas", "format": name})
    assert response.text == expected.getvalue()
    assert json.loads(response.headers["Export-Report"]) == {"suffix": FORMATS[name].suffix, "rows": 3, "notes": []}


def test_a_gazetteer_comes_as_an_archive(client):
    response = client.post("/api/export", json={"every_class": True, "format": "gate"})
    assert sorted(zipfile.ZipFile(io.BytesIO(response.data)).namelist()) == ["lists.def", "teas.lst"]


def test_the_report_stands_alone_and_holds_names_as_text(client, cli):
    report = LexborHTMLParser(cli("export", "teas", "--format", "html").out)
    assert [name.text() for name in report.css("summary b")] == ["Assam", "Sencha", "<script>alert(1)</script>"]
    assert [name.text() for name in report.css("mark")][:3] == ["Assam", "Sencha", "Sen-cha"]
    assert report.css("script, link, [src]") == []


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        printed = cli("serve", "--port", taken.getsockname()[1])
    assert printed.status == 1
    assert "Choose another with --port" in printed.err
