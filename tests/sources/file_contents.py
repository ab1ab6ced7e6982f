"""Small data sets in several forms, and builders for the contents of input files."""

import io
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import openpyxl

RATINGS_CSV = "user,item,rating\nIlka,Fern,4\nIlka,Moss,2.5\nOren,Fern,3\nOren,Moss,5\n"
RATINGS = {"Ilka": {"Fern": 4, "Moss": 2.5}, "Oren": {"Fern": 3, "Moss": 5}}
ROWS = [(user, item, rating) for user, ratings in RATINGS.items() for item, rating in ratings.items()]
HEADER = ("user", "item", "rating")
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
MIDNIGHT = datetime(2021, 3, 14, tzinfo=UTC).timestamp()
PURCHASE_ROWS = ["Ilka,a,3", "Ilka,b,1", "Oren,a,2", "Oren,c,4"]
PURCHASES = {"Ilka": {"a": 3, "b": 1}, "Oren": {"a": 2, "c": 4}}


def join_lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def make_ratings_csv(*rows):
    return join_lines("user,item,rating", *rows)


def make_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def make_database(**tables):
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, (header, *rows) in tables.items():
            identifier = '"{}"'.format(name.replace('"', '""'))
            connection.execute(f"CREATE TABLE {identifier} ({', '.join(header)})")
            connection.executemany(f"INSERT INTO {identifier} VALUES ({', '.join('?' * len(header))})", rows)
        connection.commit()
        return connection.serialize()


def make_csv_with_column(column_name, *values):
    rows = [f"{pair},{value}" for pair, value in zip(["Ilka,Fern", "Ilka,Moss", "Oren,Fern"], values, strict=True)]
    return join_lines(f"user,item,{column_name}", *rows)


def make_value_tsv(values, name="value", separator="\t"):
    return "".join(
        f"{row}\n".replace("\t", separator)
        for row in [f"user\titem\t{name}", *(f"u\t{n}\t{v}" for n, v in enumerate(values))]
    )


def make_timed_tsv(later, earlier):
    return f"user\titem\trating\tdate\nIlka\tFern\t2\t{later}\nIlka\tFern\t5\t{earlier}\nOren\tFern\t1\t\n"
