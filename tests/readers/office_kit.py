"""Makes the files of office programs."""

import io
import struct

import pptx
import pyarrow
import pyarrow.parquet
import xlwt
from reader_kit import zipped

_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def open_document(kind, body, meta=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "meta", "style", "drawing", "presentation")
    )
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>",
            "meta.xml": f"<office:document-meta {spaces}><office:meta>{meta}</office:meta></office:document-meta>",
        }
    )


def open_table(rows, name="Table"):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}">{body}</table:table>'


def ods(**sheets):
    return open_document("spreadsheet", "".join(open_table(rows, name) for name, rows in sheets.items()))


def xls(**sheets):
    book, saved = xlwt.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(number, column, value)
    book.save(saved)
    return saved.getvalue()


def parquet(rows):
    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), saved, compression="zstd")
    return saved.getvalue()


def slides(title, items, rows, notes):
    deck, saved = pptx.Presentation(), io.BytesIO()
    deck.core_properties.author = "Ann"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, "\n".join(items)
    table = slide.shapes.add_table(len(rows), len(rows[0]), 0, 6_000_000, 5_000_000, 800_000).table
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text
    slide.notes_slide.notes_text_frame.text = notes
    deck.save(saved)
    return saved.getvalue()


def outlook(properties, attachment=None):
    """`properties` maps property ids to text or bytes, and so does `attachment`."""

    def storage(values, header):
        tags = {number << 16 | (0x1F if isinstance(value, str) else 0x102): value for number, value in values.items()}
        data = {tag: value.encode("utf-16-le") if isinstance(value, str) else value for tag, value in tags.items()}
        listing = header + b"".join(struct.pack("<4I", tag, 6, len(value), 0) for tag, value in data.items())
        return {"__properties_version1.0": listing, **{f"__substg1.0_{tag:08X}": value for tag, value in data.items()}}

    attached = {"__attach_version1.0_#00000000": storage(attachment, bytes(8))} if attachment else {}
    return _compound_file(storage(properties, struct.pack("<8x4I8x", 0, 1, 0, len(attached))) | attached)


def _compound_file(tree):
    """An OLE file of a few streams, each under 4,096 bytes."""
    entries, small, small_chain = [["Root Entry", 5, _FREE, _FREE, 0, 0]], bytearray(), []

    def add(children, parent):
        for name, content in children.items():
            entry = [name, 1, parent[3], _FREE, 0, 0]  # name, kind, sibling, child, start, size
            parent[3] = len(entries)
            entries.append(entry)
            if isinstance(content, dict):
                add(content, entry)
            else:
                start, count = len(small_chain), len(content) // 64 + 1
                entry[1], entry[4], entry[5] = 2, start, len(content)
                small.extend(content.ljust(64 * count, b"\0"))
                small_chain.extend([*range(start + 1, start + count), _END])

    add(tree, entries[0])
    entries[0][4:] = 1, len(small)
    directory = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, sibling, child, *place
        )
        for name, kind, sibling, child, *place in entries
    )
    chain, starts, sectors = [_FAT], [], b""
    for content in (bytes(small), struct.pack(f"<{len(small_chain)}I", *small_chain), directory):
        start, count = len(chain), -(-len(content) // 512)
        starts.append(start)
        chain += [*range(start + 1, start + count), _END]
        sectors += content.ljust(512 * count, b"\0")
    sizes = (0, 1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], _END, 0, 0)
    header = struct.pack("<8s16x5H6x10I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, *sizes)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(chain)}I", *chain).ljust(512, b"\xff") + sectors
