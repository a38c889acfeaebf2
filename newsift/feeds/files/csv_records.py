"""Records from a table with a heading row."""

import csv
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from newsift.errors import InputError
from newsift.feeds.files.source import OnError, Record, check_decoded, whole_lines
from newsift.feeds.limits import MAX_DOCUMENT_BYTES
from newsift.fields import field_named

_LONGEST_HEADING = 20_000


class Heading(NamedTuple):
    delimiter: str
    columns: list[str]


def heading_in(line: str) -> Heading | None:
    """A heading row names a title or a text column. The delimiter is the one that shows most names."""
    if len(line) > _LONGEST_HEADING:
        return None
    best, most = None, 0
    for delimiter in ",;\t|":
        cells = next(csv.reader([line.strip("\n")], delimiter=delimiter, skipinitialspace=True), [])
        fields = set(map(field_named, cells)) - {None}
        if fields & {"title", "text"} and len(fields) > most:
            best, most = Heading(delimiter, [cell.strip() for cell in cells]), len(fields)
    return best


def csv_rows(
    name: str, heading: Heading, heading_line: int, lines: Iterator[str], on_error: OnError
) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    check_decoded("".join(heading.columns))
    columns = _distinct(heading.columns)
    lines = whole_lines(name, lines, heading_line + 1, on_error)
    # Strict, or a quote left open would silently swallow the rows after it.
    rows = csv.reader(
        lines, delimiter=heading.delimiter, skipinitialspace=True, strict=heading.delimiter != "\t"
    )
    while True:
        place = f"{name}:{heading_line + rows.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            last = heading_line + rows.line_num
            on_error(InputError(f"{place}: broken CSV from here to line {last}; check its quotes ({error})"))
            continue
        if not any(cells) or cells == heading.columns or cells == ["\x1a"]:
            continue
        try:
            if any(cells[len(columns) :]):
                raise InputError(
                    f"the row has {len(cells)} cells and the heading {len(columns)};"
                    f" put quotes round a cell that holds {heading.delimiter!r}"
                )
            check_decoded("".join(cells))
        except InputError as error:
            on_error(InputError(f"{place}: {error}"))
        else:
            yield Record(place, {column: cell for column, cell in zip(columns, cells, strict=False) if cell})


def _distinct(columns: list[str]) -> list[str]:
    uses = Counter[str]()
    names = []
    for number, column in enumerate(columns, 1):
        uses[column] += 1
        names.append(column if column and uses[column] == 1 else f"{column or 'column'} {number}")
    return names
