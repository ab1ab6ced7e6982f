"""Every input yields a valid dataset or an `InputError`. Set FUZZ_EXAMPLES for a longer, randomised run."""

import json
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.sources.file_contents import RATINGS_CSV
from tests.sources.loaders import get_labels, load_source, to_dict
from tests.sources.tables.example_inputs import DELIMITED_VARIANTS, FORMAT_VARIANTS
from tui_recommender.core.errors import InputError
from tui_recommender.sources.tables import files

EXAMPLE_COUNT = os.environ.get("FUZZ_EXAMPLES")
fuzz_settings = settings(
    max_examples=int(EXAMPLE_COUNT or 100),
    derandomize=not EXAMPLE_COUNT,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
NAMES = [
    "user",
    "item",
    "rating",
    "plays",
    "text",
    "title",
    "date",
    "name",
    "id",
    "ratings",
    "data",
    "columns",
    "selftext",
    "user_id",
]
CELL_VALUES = [
    *NAMES,
    "Ilka",
    "tea jam",
    "",
    " ",
    "0",
    "1",
    "007",
    "-2",
    "2.5",
    "1,234",
    "1e999",
    "nan",
    "1/2/2020",
    "Total",
    "é",
    "山田",
    "'=1",
    "#",
]
DELIMITERS = [",", ",", ";", "\t", "::", "|", " ", "\n", "\n", "\r", '"', '""', '\\"', "\0", "\x1f", "\ufeff", "[", "{"]
COLUMN = st.sampled_from([1, 2, 3, 4, "user", "text", "none", ""])
OPTIONS = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(["user_column", "item_column", "value_column"], COLUMN),
        "kind": st.sampled_from(["ratings", "counts", "posts"]),
        "missing": st.sampled_from([0, "none", "x", ""]),
        "separator": st.sampled_from([",", "::", "space", "é", "a", "."]),
        "decimal": st.sampled_from(["point", "comma"]),
        "layout": st.sampled_from(["baskets", "lists", "table"]),
        "encoding": st.sampled_from(["utf-8", "cp1252", "utf-16"]),
        "transpose": st.booleans(),
    },
)
CELL = st.sampled_from(CELL_VALUES)
RANDOM_TEXT = st.lists(CELL | st.sampled_from(DELIMITERS), max_size=40).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | CELL | st.just("\ud83d"),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(CELL, inner, max_size=4),
    max_leaves=20,
)


@st.composite
def generate_tables(draw):
    width, separator = draw(st.integers(2, 6)), draw(st.sampled_from([",", ";", "\t", " ", "::"]))
    header = draw(st.sampled_from([[], ["user", "item", "rating", "date"], ["user", "text"], ["name", "a", "b"]]))
    rows = draw(st.lists(st.lists(CELL | CELL | RANDOM_TEXT, min_size=width, max_size=width), min_size=1, max_size=6))
    return "\n".join(separator.join(row) for row in [header[:width], *rows]).encode()


@st.composite
def generate_mutations(draw):
    content = draw(st.sampled_from([*FORMAT_VARIANTS.values(), *DELIMITED_VARIANTS.values()]))
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(draw(st.integers(1, 3))):
        start, new = draw(st.integers(0, len(content))), draw(st.binary(max_size=3) | RANDOM_TEXT.map(str.encode))
        content[start : start + draw(st.sampled_from([0, 1, len(new), len(new)]))] = new
    return bytes(content)


def check_load(source, **options):
    try:
        loaded = load_source(source, **options)
    except InputError as error:
        assert str(error).encode()
        return
    loaded.dataset.matrix.copy().check_format(full_check=True)
    assert loaded.dataset.matrix.copy().has_canonical_format
    assert loaded.dataset.matrix.shape == (len(loaded.dataset.users), len(loaded.dataset.items))
    assert loaded.dataset.matrix.nnz
    assert np.isfinite(loaded.dataset.matrix.data).all()
    assert loaded.dataset.kind == "ratings" or loaded.dataset.matrix.data.min() > 0
    for id_index in (loaded.dataset.users, loaded.dataset.items):
        assert [id_index.find(name) for name in id_index.ids if name] == list(range(len(id_index)))
    assert " ".join([*loaded.notices, *loaded.report.file_summaries, *loaded.report.columns.values()]).encode()


@pytest.mark.parametrize(
    "contents",
    [
        RANDOM_TEXT.map(str.encode) | st.binary(),
        generate_tables(),
        generate_mutations(),
        VALUES.map(lambda value: json.dumps(value).encode()),
    ],
    ids=["text", "tables", "mutations", "json"],
)
def test_arbitrary_file_loads_or_raises_input_error(write_file, contents):
    @fuzz_settings
    @given(contents, OPTIONS)
    def run_examples(content, options):
        check_load(write_file(content), **options)

    run_examples()


def test_block_size_does_not_affect_the_result(write_file, monkeypatch):
    def read_result(path, block_bytes):
        monkeypatch.setattr(files, "BLOCK_BYTES", block_bytes)
        try:
            loaded = load_source(path, missing="none", decimal="point", encoding="utf-8")
        except InputError:
            return None
        return to_dict(loaded), get_labels(loaded.dataset.items), loaded.notices

    cell = st.sampled_from(["1", "2", "30", "0", "007", "-1", "2.5", "", " ", "x", '"a,\nb"', '"7"', "é"])

    @settings(fuzz_settings, max_examples=fuzz_settings.max_examples // 5)
    @given(st.sampled_from(["rating", "plays"]), st.lists(st.lists(cell, min_size=3, max_size=6).map(",".join)))
    def run_examples(value, rows):
        # Items repeat with the same title, so that the label column is inferred for any sample length.
        first_rows = [f"{n},{n % 4},1,1,t" for n in range(60)]
        path = write_file("\n".join([f"user,item,{value},time,title", *first_rows, *rows, ""]))
        assert read_result(path, 40) == read_result(path, 1 << 20)

    run_examples()


def test_arbitrary_label_file_loads_or_raises_input_error(write_file):
    @fuzz_settings
    @given(generate_tables() | generate_mutations(), st.sampled_from(["labels", "user_labels"]))
    def run_examples(content, option):
        check_load(write_file(RATINGS_CSV), **{option: write_file(content, "other")})

    run_examples()


@fuzz_settings
@given(st.dictionaries(CELL, VALUES, max_size=4) | st.lists(st.dictionaries(CELL, VALUES), max_size=3), OPTIONS)
def test_arbitrary_object_loads_or_raises_input_error(source, options):
    check_load(source, **options)
