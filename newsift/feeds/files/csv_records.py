"""Records from a table with a heading row."""

import csv
from collections.abc import Iterator

from newsift.errors import InputError
from newsift.feeds.files.lines import AtLine, check_readable, whole_lines
from newsift.fields import field_named
from newsift.limits import MAX_DOCUMENT_BYTES

_LONGEST_HEADING = 20_000


def heading_in(line: str) -> tuple[str, list[str]] | None:
    """The delimiter that shows most known names, and the columns, if one of them is a title or a text."""
    best, most = None, 0
    for delimiter in ",;\t|" if len(line) <= _LONGEST_HEADING else "":
        cells = next(csv.reader([line.strip("\n")], delimiter=delimiter, skipinitialspace=True), [])
        fields = set(map(field_named, cells)) - {None}
        if fields & {"title", "text"} and len(fields) > most:
            best, most = (delimiter, [check_readable(cell.strip()) for cell in cells]), len(fields)
    return best


def csv_rows(delimiter: str, heading: list[str], heading_line: int, lines: Iterator[str]) -> Iterator[AtLine]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    columns = [
        name if name and name not in heading[:at] else f"{name or 'column'} {at + 1}"
        for at, name in enumerate(heading)
    ]
    strict = delimiter != "\t"  # or a quote left open would silently swallow the rows after it
    rows = csv.reader(whole_lines(lines), delimiter=delimiter, skipinitialspace=True, strict=strict)
    while True:
        line = heading_line + rows.line_num + 1
        try:
            cells = [check_readable(cell.strip()) for cell in next(rows)]
            if any(cells[len(columns) :]):
                advice = f"put quotes round a cell that holds {delimiter!r}"
                raise InputError(f"the row has {len(cells)} cells and the heading {len(columns)}; {advice}")
            if any(cells) and cells not in (heading, ["\x1a"]):
                yield line, {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
        except StopIteration:
            return
        except InputError as error:
            yield line, error
        except csv.Error as error:
            last = heading_line + rows.line_num
            yield line, InputError(f"broken CSV from here to line {last}; check its quotes ({error})")
