"""The ratings of `RATINGS` in every supported format, text variant and Python type."""

import io
import json
from compression import bz2, gzip, lzma, zstd

import pandas as pd
import polars as pl

from tests.sources.file_contents import (
    HEADER,
    RATINGS,
    RATINGS_CSV,
    RECORDS,
    ROWS,
    make_database,
    make_workbook,
    make_zip,
)

HEADERLESS_CSV = RATINGS_CSV.partition("\n")[2]
DELIMITED_VARIANTS = {
    "semicolons and decimal commas": RATINGS_CSV.replace(",", ";").replace(".", ","),
    "the same without a header": HEADERLESS_CSV.replace(",", ";").replace(".", ","),
    "quoted decimal commas": RATINGS_CSV.replace("2.5", '"2,5"'),
    "tabs": RATINGS_CSV.replace(",", "\t"),
    "pipes": RATINGS_CSV.replace(",", "|"),
    "spaces": RATINGS_CSV.replace(",", " "),
    "aligned with spaces": "".join(f"  {line.replace(',', '   ')} \n" for line in RATINGS_CSV.splitlines()),
    "double colons": HEADERLESS_CSV.replace(",", "::"),
    "no header": HEADERLESS_CSV,
    "CRLF": RATINGS_CSV.replace("\n", "\r\n"),
    "CR": RATINGS_CSV.replace("\n", "\r"),
    "no last line end": RATINGS_CSV.rstrip(),
    "blank lines": "\n\n" + RATINGS_CSV.replace("\n", "\n\n") + "  \n,,\n",
    "title rows": "Club ratings,,\n,,\n" + RATINGS_CSV,
    "a title without separators": "Club ratings\n" + RATINGS_CSV,
    "notes above": "Exported,2024-01-05\nAuthor,Ada\n\n" + RATINGS_CSV,
    "Excel's sep line": "sep=;\n" + RATINGS_CSV.replace(",", ";"),
    "a header as a comment": "# user item rating\n" + HEADERLESS_CSV.replace(",", " "),
    "spaces after separators": RATINGS_CSV.replace(",", ", ").replace("Fern", '"Fern"'),
    "trailing separators": RATINGS_CSV.replace("\n", ",\n"),
    "trailing separators below the header": "user,item,rating\n" + HEADERLESS_CSV.replace("\n", ",\n"),
    "all quoted": '"' + RATINGS_CSV.replace(",", '","').replace("\n", '"\n"')[:-1],
    "pandas' index": "".join(f"{n or ''},{line}\n" for n, line in enumerate(RATINGS_CSV.splitlines())),
    "R's row names": "user item rating\n"
    + "".join(f"{n} {line.replace(',', ' ')}\n" for n, line in enumerate(HEADERLESS_CSV.split())),
    "pandas without names": "0,1,2\n" + HEADERLESS_CSV,
    "joined files": RATINGS_CSV.replace("Oren,Fern", "user,item,rating\nOren,Fern"),
    "other spellings of numbers": RATINGS_CSV.replace("4", "４").replace("2.5", "25e-1").replace("3", " +3.0 "),
}

FRAME = pd.DataFrame(RECORDS)
WIDE_FRAME = pd.DataFrame(RATINGS).T
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
NESTED_RECORDS = [
    {"user": {"id": 1, "screen_name": user}, "item": item, "rating": rating} for user, item, rating in ROWS
]


def make_parquet(records):
    buffer = io.BytesIO()
    pl.DataFrame(records, strict=False).write_parquet(buffer)
    return buffer.getvalue()


FORMAT_VARIANTS = {
    "JSON array": json.dumps(RECORDS),
    "indented JSON": json.dumps(RECORDS, indent=2),
    "JSON in UTF-16": json.dumps(RECORDS).encode("utf-16"),
    "JSON Lines": JSON_LINES,
    "indented objects in a row": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "nested fields": json.dumps(NESTED_RECORDS),
    "by user": json.dumps(RATINGS),
    "by user, a user a line": '{"Ilka": {"Fern": 4, "Moss": 2.5},\n"Oren": {"Fern": 3, "Moss": 5}}',
    "a user twice": '{"Ilka": {"Fern": 4}, "Oren": {"Fern": 3, "Moss": 5}, "Ilka": {"Moss": 2.5}}',
    "records by user": json.dumps(
        {u: [{"movie": i, "stars": r} for i, r in ratings.items()] for u, ratings in RATINGS.items()}
    ),
    "a record a user": json.dumps([{"name": user, "ratings": ratings} for user, ratings in RATINGS.items()]),
    "wide records": json.dumps([{"user": user, **ratings} for user, ratings in RATINGS.items()]),
    "rows under a key": json.dumps({"range": "A1:C5", "values": [HEADER, *ROWS]}),
    "wrapped deeply": json.dumps({"response": {"links": ["a"], "body": {"anything": RECORDS}}}),
    "records by day": json.dumps({"2024-01-01": RECORDS[:1], "2024-01-02": RECORDS[1:]}),
    "numbered records under a key": json.dumps({"anything": dict(zip("abcd", RECORDS, strict=True))}),
    "by user under a key": json.dumps({"version": 2, "anything": RATINGS}),
    "profiles by user": json.dumps({user: {"age": 30, "ratings": ratings} for user, ratings in RATINGS.items()}),
    "a user's records under any key": json.dumps(
        [{"user": u, "seen": [{"movie": i, "stars": r} for i, r in ratings.items()]} for u, ratings in RATINGS.items()]
    ),
    "an item's records": json.dumps(
        [{"item": i, "said": [{"user": u, "stars": RATINGS[u][i]} for u in RATINGS]} for i in ("Fern", "Moss")]
    ),
    "wrapped": json.dumps({"count": 4, "data": RECORDS}),
    **{f"pandas' {o}": FRAME.to_json(orient=o) for o in ("columns", "index", "split", "table", "values")},
    "Parquet": make_parquet(RECORDS),
    "nested Parquet": make_parquet(NESTED_RECORDS),
    "xlsx": make_workbook(Sheet=[HEADER, *ROWS]),
    "xlsx with a title": make_workbook(
        Notes=[["See the next sheet"]], Data=[["Club"], [], [None, *HEADER], *([None, *row] for row in ROWS)]
    ),
    "wide xlsx": make_workbook(Sheet=[["Name", "Fern", "Moss"], ["Ilka", 4, 2.5], ["Oren", "3", 5]]),
    "SQLite": make_database(t=[HEADER, *ROWS]),
    "gzip": gzip.compress(RATINGS_CSV.encode()),
    "bzip2": bz2.compress(RATINGS_CSV.encode()),
    "xz": lzma.compress(JSON_LINES.encode()),
    "Zstandard": zstd.compress(RATINGS_CSV.encode()),
    "Parquet in Zstandard": zstd.compress(make_parquet(RECORDS)),
    "gzipped SQLite": gzip.compress(make_database(t=[HEADER, *ROWS])),
    "zip": make_zip({"any name": RATINGS_CSV}),
    "zip from a Mac": make_zip({"a/data.csv": RATINGS_CSV, "__MACOSX/a/._data.csv": b"\0\5", "a/README.txt": "Hello"}),
    "zipped Parquet": make_zip({"data.parquet": make_parquet(RECORDS)}),
}
OBJECT_VARIANTS = {
    "pandas": FRAME,
    "pandas with categories": FRAME.astype({"user": "category", "rating": "Float64"}),
    "pandas with lists": FRAME.assign(tags=[["a"], [], {}, None]),
    "pandas, shuffled": FRAME.iloc[[3, 1, 0, 2]],
    "pandas with an index": FRAME.set_index(["user", "item"]),
    "a pandas series": FRAME.set_index(["user", "item"])["rating"],
    "pandas without names": pd.DataFrame(ROWS),
    "wide pandas": WIDE_FRAME,
    "a pandas pivot": FRAME.pivot(index="user", columns="item", values="rating"),
    "polars": pl.from_pandas(FRAME),
    "lazy polars": pl.from_pandas(FRAME).lazy().with_columns(pl.col("user").cast(pl.Categorical)),
    "dict": RATINGS,
    "dict of series": {user: pd.Series(ratings) for user, ratings in RATINGS.items()},
    "dict of columns": FRAME.to_dict("list"),
    "records": RECORDS,
    "tuples": ROWS,
}
