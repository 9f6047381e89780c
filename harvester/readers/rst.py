"""reStructuredText, with Sphinx's additions, parsed by docutils and read by way of HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape

from docutils import nodes
from docutils.core import publish_doctree
from docutils.parsers.rst.languages.en import directives

from harvester.model.document import Document
from harvester.model.errors import SourceError
from harvester.readers.containers import Part
from harvester.readers.decoding import decode_text
from harvester.readers.fields import short_fields
from harvester.readers.html import parse_fragment
from harvester.readers.limits import LARGEST_RST, MOST_RST_LINES, check_lines, read_whole
from harvester.readers.options import ReadOptions

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,  # `include` and `:file:` would read other files and addresses
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "syntax_highlight": "none",
    "docinfo_xform": False,
    "doctitle_xform": False,
}
_LONGEST_LINE = 10_000  # past this, docutils gives an empty document
_MOST_STEPS = 10**8  # from each mark of inline markup, docutils may search the rest of its paragraph
_PARAGRAPH_END = re.compile(r"\n *+(?:\n|[-*+#=|\d])")
_ROLE = re.compile(r"(?<![\w:]):[\w:.+-]{1,40}:`[~!]?([^`<]{1,300}?)(?:\s?<[^`<>]{1,300}>)?`")
_DIRECTIVE = re.compile(r"^( *+)\.\. ([\w:-]++(?<=::))(.*)((?:\n\1 ++:[\w-]+:.*)*)", re.M)
_NO_PROSE = frozenset({"toctree", "index", "highlight", "literalinclude", "currentmodule", "testsetup"})
_TAGS = {
    **dict.fromkeys(("bullet_list", "enumerated_list"), "ul"),
    **dict.fromkeys(("paragraph", "line", "rubric", "caption", "field_name", "option_group"), "p"),
    **dict.fromkeys(("literal_block", "doctest_block"), "pre"),
    **dict.fromkeys(("emphasis", "title_reference"), "i"),
    **{"list_item": "li", "definition_list": "dl", "term": "dt", "definition": "dd", "classifier": "p"},
    **{"table": "table", "row": "tr", "strong": "b", "literal": "code"},
}
_UNREAD = (nodes.Invisible, nodes.system_message, nodes.footnote_reference, nodes.citation_reference, nodes.label)


def read(part: Part, options: ReadOptions) -> Iterator[Document]:
    text = check_lines(decode_text(read_whole(part.stream, LARGEST_RST), options.encoding), MOST_RST_LINES)
    plain = _DIRECTIVE.sub(_open_directive, _ROLE.sub(r"``\1``", "\n".join(text.removeprefix("\ufeff").splitlines())))
    _check_cost(plain)
    try:
        tree = publish_doctree(plain, settings_overrides=_SETTINGS)
        html = _to_html(tree, 0)
    except RecursionError:
        raise SourceError("it is nested too deeply") from None
    except (
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        AssertionError,
    ) as error:  # docutils has no type for this
        raise SourceError(f"its markup is damaged ({error})") from error
    document = parse_fragment(html, part.source, markup=text)
    if about := tree.next_node(nodes.field_list):
        document.fields = short_fields(
            (field[0].astext().lower(), field[1].astext()) for field in about.findall(nodes.field)
        )
    yield document


def _open_directive(directive: re.Match[str]) -> str:
    """Turn a directive that docutils does not know, and would drop with all its text, into a paragraph."""
    name = directive[2].removesuffix("::").lower()
    if (name in directives and name != "class") or name in _NO_PROSE:
        return directive[0]
    return f"\n{directive[1]}{directive[3].strip() or '..'}\n"


def _check_cost(text: str) -> None:
    if max(map(len, text.expandtabs().split("\n"))) > _LONGEST_LINE:
        raise SourceError(f"it has a line of over {_LONGEST_LINE:,} characters; name it .txt to read it as plain text")
    if sum(len(block) * sum(map(block.count, "*`_|@:")) for block in _PARAGRAPH_END.split(text)) > _MOST_STEPS:
        raise SourceError("its paragraphs hold too much markup; name it .txt to read it as plain text")


def _to_html(node: nodes.Node, level: int) -> str:
    """docutils' own writer would add labels, notices and numbers to the text."""
    if not isinstance(node, nodes.Element):
        return escape(node.astext(), quote=False)
    if isinstance(node, _UNREAD) and not (isinstance(node, nodes.target) and node.children):
        return ""
    if isinstance(node, nodes.problematic):  # such as a link whose target is in another file
        return "" if node.astext().startswith("[") else escape(node.astext().strip("`_|*"), quote=False)
    inner = "".join(_to_html(child, level + isinstance(node, nodes.section)) for child in node.children)
    tag, attributes = _TAGS.get(node.tagname or "", ""), ""
    if isinstance(node, nodes.title):
        tag = "caption" if isinstance(node.parent, nodes.table) else f"h{min(level or 2, 6)}"
    elif isinstance(node, nodes.reference):
        tag, attributes = "a", f' href="{escape(node.get("refuri", "#"))}"'
    elif isinstance(node, nodes.entry):
        tag = "th" if isinstance(node.parent.parent, nodes.thead) else "td"
        attributes = f" colspan={node.get('morecols', 0) + 1} rowspan={node.get('morerows', 0) + 1}"
    return f"<{tag}{attributes}>{inner}</{tag}>" if tag else inner
