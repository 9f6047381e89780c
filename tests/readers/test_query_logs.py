import gzip

import pytest
from reader_kit import save, workbook, zipped

from harvester.model.document import Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions, read_queries
from harvester.readers.logs import read_logs

CLEAN = [("crème brûlée", 1200), ("NA", 30), ("007", 4)]
CONSOLE = "Top queries,Clicks,Impressions,CTR,Position\ncrème brûlée,9,1200,4.4%,2.1\nNA,1,30,3%,7\n007,0,4,0%,9.5\n"
ADS = (
    'Search terms report\n"January 1, 2024 - January 31, 2024"\nSearch term,Match type,Clicks,Impr.\n'
    'crème brûlée,Exact,9,"1,200"\nNA,Broad,--,30\n007,Broad,0,4\n'
    'Total: Search terms,--,9,"1,234"\nTotal: Account,,9,5000\n'
)
GA4 = (
    "# ----------\n# Start date: 20231001\nNth day,Users\n0001,5\n\n# Start date: 20231001\nSearch term,Event count\n"
    ",1240,Grand total\ncrème brûlée,1200\n(not set),6\nNA,30\n007,4\n\n# Start date: 20231001\nCountry,Users\nPeru,8\n"
)


def queries(folder, content, name="log.csv", **options):
    return list(read_queries(save(folder, name, content), ReadOptions(**options)))


SAVED = {
    "clean": "crème brûlée\t1200\nNA\t30\n007\t4\n",
    "compressed": gzip.compress("crème brûlée\t1200\nNA\t30\n007\t4".encode()),
    "count first": "1200,crème brûlée\n30,NA\n4,007\n",
    "continental": "Bericht;\r\n;\r\nQUERY;COUNT\r\ncrème brûlée;1.200\r\n;\r\nNA;30,0\r\n007;4\r\nTotal;1.234".encode(
        "cp1252"
    ),
    "Dutch headings": "Zoekterm|Aantal\ncrème brûlée|1\u202f200\nNA|30\n007|4\n",
    "title without header": "My log\n\ncrème brûlée\t1200\nNA\t30\n007\t4\n",
    "pandas index": ",query,count\n0,crème brûlée,1200\n1,NA,30\n2,007,4\n",
    "Search Console": CONSOLE,
    "Search Console, translated": "Zapytania,Kliknięcia,Wyświetlenia,CTR,Pozycja\n" + CONSOLE.partition("\n")[2],
    "Search Console zip": zipped(
        {
            "Countries.csv": "Country,Clicks,Impressions,CTR,Position\nPeru,1,2,50%,1",
            "Pages.csv": "Top pages,Clicks,Impressions,CTR,Position\nhttps://example.org/,1,2,50%,1",
            "Queries.csv": CONSOLE,
            "Dates.csv": "Date,Clicks,Impressions,CTR,Position\n2024-01-01,1,2,50%,1",
            "Search appearance.csv": "Search Appearance,Clicks,Impressions,CTR,Position\n",
            "Filters.csv": "Filter,Value\nSearch type,Web",
        }
    ),
    "workbook": workbook(Devices=[["Device", "Clicks"], ["Mobile", 3]], Queries=[["Query", "Impressions"], *CLEAN]),
    "workbook with notes": workbook(Notes=[["Exported today"]], Log=CLEAN),
    "pasted": "```tsv\ncrème brûlée\t１２００\nNA\t30\n007\t4\n```",
    "Google Ads": ADS,
    "Google Ads for Excel": ADS.replace(",", "\t").replace("1\t2", "1,2").replace("\t 2024", ", 2024").encode("utf-16"),
    "GA4": GA4,
    "Matomo": "label,nb_visits,nb_hits,exit_rate\ncrème brûlée,1200,1300,5%\nNA,30,31,0%\n007,4,4,0%".encode("utf-16"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_clean_result(tmp_path, way):
    assert queries(tmp_path, SAVED[way]) == CLEAN


def test_json_records_are_rows(tmp_path):
    assert queries(tmp_path, '{"count": 3, "query": "brie"}\n{"query": "feta"}', "a.jsonl") == [
        ("brie", 3),
        ("feta", 1),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["paris, texas", "austin, texas", "brie"],
        ['"unclosed quote', "#hashtag", '5" nails', "total", "query"],
        ["1,000 islands", "10,000 maniacs"],
        ["brie", "# of cheeses in france"],
    ],
)
def test_one_query_a_line_stays_whole(tmp_path, lines):
    assert queries(tmp_path, "\n".join(lines), "log.txt") == [(line, 1) for line in lines]


def test_a_stray_quote_swallows_no_rows(tmp_path):
    assert queries(tmp_path, '"a b\t1\nc\t2\nd 5"\t3\n') == [('"a b', 1), ("c", 2), ('d 5"', 3)]


def test_words_that_look_like_headings_or_totals_can_be_queries(tmp_path):
    rows = [("query", 9), ("brie", 8), ("total", 7), ("total: war", 2), ("keywords", 1)]
    assert queries(tmp_path, "".join(f"{text}\t{count}\n" for text, count in rows)) == rows


def test_clicks_after_one_search_count_once(tmp_path):
    aol = (
        "AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n1\tbrie\t2006-03-01 07:17:12\t1\thttp://example.org\n"
        "1\tbrie\t2006-03-01 07:17:12\t2\thttp://example.net\n1\t-\t2006-03-01 07:18:00\n2\tbrie\t2006-03-02 09:00:00\n"
    )
    orcas = (
        "91\tbrie\tD1001\thttp://example.org\n91\tbrie\tD1002\thttp://example.net\n7\tfeta\tD1001\thttp://example.org\n"
    )
    assert queries(tmp_path, aol) == [("brie", 1), ("brie", 1)]
    assert queries(tmp_path, orcas) == [("brie", 1), ("feta", 1)]
    assert queries(tmp_path, "9265503\tbrie\n2926542\tfeta\n7580109\tedam\n") == [("brie", 1), ("feta", 1), ("edam", 1)]


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        (
            "who,what,count\nAda,brie,2\n",
            "--query-column one of: 'who', 'what'",
            {"query_column": "WHAT"},
            [("brie", 2)],
        ),
        ("brie,2,5\n", "--count-column none or one of: 2, 3", {"count_column": "3"}, [("brie", 5)]),
        ("5,brie\n9,feta\n", "counts or ids", {"count_column": "none"}, [("brie", 1), ("feta", 1)]),
    ],
)
def test_an_ambiguous_log_names_the_option_that_settles_it(tmp_path, content, message, options, expected):
    with pytest.raises(SourceError, match=message):
        queries(tmp_path, content)
    assert queries(tmp_path, content, **options) == expected


def test_a_wrong_column_lists_the_right_ones(tmp_path):
    with pytest.raises(SourceError, match=r"no column 'text'.*'query', 'count'"):
        queries(tmp_path, "query,count\nbrie,2\n", query_column="text")


def test_a_missing_first_count_does_not_make_a_header(tmp_path):
    assert queries(tmp_path, "brie\tNaN\nfeta\t2\nedam\t3\n") == [("brie", 1), ("feta", 2), ("edam", 3)]


def test_a_bad_count_costs_only_its_row(tmp_path):
    skipped = Skipped(f"{tmp_path}/log.csv#2", "its count 'many' is not a number")
    assert queries(tmp_path, "brie\t2\nfeta\tmany\nedam\t3\n") == [("brie", 2), skipped, ("edam", 3)]


@pytest.mark.parametrize("content", ["", "No data available", "query,count\n"])
def test_an_empty_report_has_no_queries(tmp_path, content):
    assert queries(tmp_path, content) == [Skipped(f"{tmp_path}/log.csv", "it holds no queries")]


def test_a_log_can_be_written_back_untouched(tmp_path):
    for log in read_logs(save(tmp_path, "log.csv", ADS), ReadOptions()):
        rows = list(log.rows)
    assert (log.header[0], log.query_column, log.count_column, log.delimiter) == ("Search term", 0, 3, ",")
    assert "".join(f"{row.text}\n" for row in rows) == ADS
    assert [row.query for row in rows] == ["", "", "", "crème brûlée", "NA", "007", "", ""]
    assert [at for at, row in enumerate(rows) if row.is_header] == [2]
