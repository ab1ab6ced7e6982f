from dataclasses import replace

import pytest

from tui_recommender.api.records import SimilarItem
from tui_recommender.api.results import Results
from tui_recommender.output.tables import Column, index_columns
from tui_recommender.tui.selection import ItemRef
from tui_recommender.tui.tables.builder import TableBuilder

RECORDS = [SimilarItem("1", "Alien", 0.75, 40, False), SimilarItem("2", "Heat", 0.5, 2, True)]
DEFINITIONS = index_columns(
    Column("title", "Film"), Column("value", "Cosine", "float"), Column("shared", "Shared", "count")
)


def build_table(records, definitions=DEFINITIONS, **options):
    table = TableBuilder(records, definitions)
    table.add_item()
    table.add_number("value")
    table.add_overlap()
    return table.build("Similar films", **options)


def render_row(content, row):
    cells = [column.render_cell(row, column.full_width) for column in content.visible_columns]
    return ["".join(text for text, _ in spans).strip() for spans in cells]


def test_headings_and_cells_come_from_the_definitions():
    content = build_table(RECORDS)
    assert [column.heading for column in content.visible_columns] == ["Film", "Cosine", "Shared", ""]
    assert render_row(content, 1) == ["Heat", "0.50", "2", "?"]


def test_a_definition_can_fix_the_decimal_count():
    definitions = DEFINITIONS | {"value": replace(DEFINITIONS["value"], decimals=4)}
    assert render_row(build_table(RECORDS, definitions), 0)[1] == "0.7500"


def test_export_has_the_record_fields_in_column_order():
    content = build_table(RECORDS)
    assert content.fields == ["item", "title", "value", "shared", "thin"]
    assert [SimilarItem(**record) for record in content.iter_records()] == RECORDS


def test_an_item_row_navigates_to_its_item():
    assert build_table(RECORDS).get_entity(1) == ItemRef("2")


@pytest.mark.parametrize(("notes", "expected"), [(None, ["No similar items."]), ([], []), (["Other."], ["Other."])])
def test_notes_default_to_the_notices(notes, expected):
    assert build_table(Results([], ["No similar items."]), notes=notes).notes == expected
