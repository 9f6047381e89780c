"""What a heading says about a column of a query log, in the languages that analytics tools export."""

from __future__ import annotations

import re
from collections.abc import Sequence

from harvester.readers import headings
from harvester.readers.headings import find_column, fold_heading


def _folded(names: str) -> tuple[str, ...]:
    return tuple(map(fold_heading, names.split(",")))


QUERY = headings.QUERY + _folded(
    "suchanfragen, top-suchanfragen, suchbegriffe, requêtes, requêtes principales, principales requêtes, consultas, "
    "principales consultas, consultas más frecuentes, top consultas, principais consultas, query più frequenti, "
    "query principali, zoekopdracht, zoekopdrachten, meest uitgevoerde zoekopdrachten, populairste zoekopdrachten, "
    "zapytanie, najczęstsze zapytania, запрос, популярные запросы, クエリ, 上位のクエリ, 热门查询, 인기 검색어"
)
# The other tables of an analytics export: pages, countries, devices, dates and kinds of result.
_OTHER_REPORT = headings.OTHER_REPORT + _folded(
    "countries, devices, dates, "
    "die häufigsten seiten, häufigste seiten, seite, seiten, land, länder, gerät, geräte, datum, "
    "darstellung in der suche, "
    "pages les plus populaires, pages principales, pays, appareil, appareils, "
    "apparence dans les résultats de recherche, "
    "páginas principales, página, páginas, país, países, dispositivo, dispositivos, fecha, "
    "aparición en búsquedas, aparición en el buscador, "
    "páginas principais, data, aspecto da pesquisa, pagine principali, paese, aspetto nella ricerca, "
    "toppagina's, apparaat, zoekopmaak, kraj, urządzenie, страна, устройство, дата, "
    "上位のページ, 国, デバイス, 日付, 検索での見え方, 国家/地区, 设备, 日期, 국가, 기기, 날짜"
)
MATOMO = _folded(
    "label, nb_visits, bezeichnung, libellé, etiqueta, etichetta, rótulo, search results pages, suchergebnisseiten"
)
FILTER = _folded("filter, filtre, filtro, filtr, фильтр, フィルタ")
# "hits" is as often the number of results.
_COUNT = tuple(name for name in headings.COUNT if name != "hits") + _folded(
    "total, total count, counts, cnt, times, num queries, number of queries, popularity, nb_hits, häufigkeit, "
    "fréquence, frecuencia, cantidad, recuento, aantal, antal, vertoningen, wyświetlenia, "
    "показы, 表示回数, 展示, 노출"
)
_SEARCHES = frozenset(
    _folded(
        "searches, searched, impressions, frequency, suchen, suchanfragen, suchvolumen, impressionen, recherches, "
        "búsquedas, busquedas, impresiones, pesquisas, ricerche"
    )
)
# Beside one of those words, these make it a rate, a part or a property of the searches.
_NOT_A_TALLY = frozenset(
    _folded(
        "rate, share, percent, pct, per, change, difference, rank, position, id, result, results, no, zero, without, "
        "with, after, exits, date, at, on, ohne, sans, sin"
    )
)


def count_column(header: Sequence[str], query_column: int) -> int | None:
    """The column whose heading says that it counts searches."""
    others = ["" if at == query_column or "%" in heading else heading for at, heading in enumerate(header)]
    named = find_column(others, _COUNT)
    described = next((at for at, heading in enumerate(others) if _says_searches(heading)), None)
    return named if named is not None and (described is None or _says_searches(others[named])) else described


def is_other_report(heading: str) -> bool:
    return fold_heading(heading) in _OTHER_REPORT


def _says_searches(heading: str) -> bool:
    words = {word.casefold() for word in re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))}
    is_tally = bool(words & _SEARCHES) or ("search" in words and bool(words & {"count", "volume"}))
    return is_tally and not words & _NOT_A_TALLY
