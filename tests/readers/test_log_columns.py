"""Which column of a log counts searches, and which table of an export holds them."""

import zipfile

import pytest

from harvester.model.document import Query
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions, read_queries
from harvester.readers.logs import describe_columns


def queries(path, **options):
    return [tuple(row) for row in read_queries(path, ReadOptions(**options)) if isinstance(row, Query)]


@pytest.fixture
def log(tmp_path):
    def save(text):
        (path := tmp_path / "log.csv").write_text(text, "utf-8")
        return path

    return save


@pytest.mark.parametrize(
    "heading",
    [
        "num_results",
        "zip",
        "hits",
        "result_count",
        "word count",
        "latency_ms",
        "Searches with no results",
        "% searches",
    ],
)
def test_other_numbers_are_not_counts(log, heading):
    path = log(f"query,{heading}\nsage,90210\nmint,12\n")
    assert queries(path) == [("sage", 1), ("mint", 1)]
    assert describe_columns(path, ReadOptions())[0].endswith("each row counts once, unless you give --count-column.")
    assert queries(path, count_column=heading) == [("sage", 90210), ("mint", 12)]


@pytest.mark.parametrize(
    "heading", ["count", "num_searches", "timesSearched", "Searches (30 days)", "Anzahl der Suchen"]
)
def test_a_heading_that_counts_searches_is_used_and_named(log, heading):
    path = log(f"zip,query,results,{heading}\n90210,sage,4,7\n10115,mint,9,2\n")
    assert queries(path) == [("sage", 7), ("mint", 2)]
    assert describe_columns(path, ReadOptions()) == [f"{path}: queries from 'query'; counts from {heading!r}."]


@pytest.mark.parametrize("header", ["query\tsearches\n", "Herb\tVolume\n", ""])
def test_rounded_counts_are_read(log, header):
    counts = {"1.2K": 1200, "1,5k": 1500, "3M": 3_000_000, "2,5 Mio.": 2_500_000, "10K+": 10_000, "1K – 10K": 1000}
    counts |= {"100-1000": 100, "<10": 10, "1,200": 1200, "7": 7}
    path = log(header + "".join(f"herb {'x' * place}\t{cell}\n" for place, cell in enumerate(counts, 1)))
    assert [count for _, count in queries(path)] == list(counts.values())


def console_export(folder, measures, subjects):
    """The tables are of devices, countries, pages, days and queries."""
    cells = ["Tablet", "Norge", "https://example.org/a", "2024-05-01", "sage tea"]
    with zipfile.ZipFile(path := folder / "export.zip", "w") as archive:
        for number, (subject, cell) in enumerate(zip(subjects.split("|"), cells, strict=True)):
            archive.writestr(f"{number}.csv", f'{subject},{measures}\n{cell},7,900,"1,5 %",3.2\n')
    return path


@pytest.mark.parametrize(
    ("measures", "subjects"),
    [
        ("Klicks,Impressionen,CTR,Position", "Gerät|Land|Die häufigsten Seiten|Datum|Häufigste Suchanfragen"),
        ("Clics,Impresiones,CTR,Posición", "Dispositivo|País|Páginas principales|Fecha|Consultas principales"),
        ("Clics,Impressions,CTR,Position", "Appareil|Pays|Pages populaires|Date|Requêtes les plus fréquentes"),
        ("Klikk,Visninger,CTR,Plassering", "Enhet|Stat|Sider|Dag|Query"),
    ],
)
def test_only_the_queries_of_a_search_console_export_are_read(tmp_path, measures, subjects):
    assert queries(console_export(tmp_path, measures, subjects)) == [("sage tea", 900)]


def test_an_export_in_an_unknown_language_asks_which_table(tmp_path):
    path = console_export(tmp_path, "Smellir,Birtingar,CTR,Staða", "Tæki|Ríki|Síður|Dagur|Fyrirspurnir")
    with pytest.raises(SourceError, match=r"--query-column one of: .*'Fyrirspurnir'"):
        queries(path)
    assert queries(path, query_column="Fyrirspurnir") == [("sage tea", 900)]
