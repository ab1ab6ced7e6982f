"""Recognises the results that the commands export. `force` may replace one, so only an exact header matches."""

import csv
import json

from ...core.errors import InputError
from ..tables.containers import open_label_file
from ..tables.files import SourceFile
from ..tables.table import Row

_PREFIX_BYTES = 1 << 18
_MAX_SAMPLE_LINES = 100
# Later versions may append columns.
_RESULT_HEADERS = (
    "user,rank,item,title,score,because",
    "user,rank,neighbour,value,shared",
    "item,rank,similar,title,value,shared",
    "user,value,shared,thin",
    "item,title,value,shared,thin",
    "item,title,score,predicted,voters",
    "item,title,a,b,part",
    "kind,users,items,values",
    "user,score,because",
    "user,other,value,shared,thin",
    "user,label,neighbours_label,votes,neighbours",
    "group,name,size,items,members",
    "metric,k,ndcg",
    "metric,self_match",
    "name,users,users_without_list",
    "item,title,direction,score,count_before",
)
# With a further column, these could be data. An empty list has no header.
_EXACT_RESULT_HEADERS: tuple[list[str], ...] = (
    ["item", "title", "value"],
    ["item", "title", "value", "time"],
    ["item", "title", "value", "time", "event"],
    ["start", "count", "share"],
    [],
)


def is_result_file(file: SourceFile) -> bool:
    try:
        names, *rows = _read_first_rows(file)
    except InputError, ValueError, csv.Error:
        return False
    if names == ["user", "group"]:  # unlike a log of memberships, it has one group number per user
        has_unique_users = len({tuple(row[:1]) for row in rows}) == len(rows)
        return has_unique_users and all(len(row) == 2 and (row[1].isdecimal() or not row[1]) for row in rows)
    return names in _EXACT_RESULT_HEADERS or ",".join(names).startswith(_RESULT_HEADERS)


def _read_first_rows(file: SourceFile) -> list[Row]:
    """Return the header and some rows. Raise `ValueError` unless `file` is formatted as `output.export` writes it."""
    if file.suffix == ".parquet":
        table = open_label_file(file)
        return [table.column_names or [], *table.sample_rows]
    lines = file.read_prefix(_PREFIX_BYTES).decode(errors="replace").splitlines()[:_MAX_SAMPLE_LINES]
    if file.suffix == ".csv" and lines and lines[0]:
        return list(csv.reader(lines))
    if file.suffix != ".json" or not lines:
        raise ValueError(f"{file.name} is not in an export format")
    if lines == ["[]"]:
        return [[]]
    # The JSON reader would unnest a record's reasons, and so change its fields.
    records = [json.loads(line.removesuffix(",")) for line in lines[:3] if line.lstrip().startswith("{")]
    names = list(records[0]) if records else [""]
    return [names, *([str(cell or "") for cell in record.values()] for record in records)]
