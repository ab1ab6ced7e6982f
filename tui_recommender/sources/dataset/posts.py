"""Builds a dataset of posts, whose items are words, from the rows of tables."""

from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import vstack

from ...core import progress
from ...core.data.dataset import PostDataset, Posts, sum_by_author
from ...core.data.id_index import IdIndex
from ...core.data.stop_words import load_stop_words
from ...core.errors import InputError
from ...core.linalg.arrays import Array, compute_offsets
from ...core.linalg.sparse import CsrMatrix, count_per_row, make_csr_view
from ...core.messages import Notice, OptionRef, format_count, join_messages
from ...core.parallel import parallel_map
from ..options import ReadOptions
from ..report import ReadReport
from ..schema.schema import TableWithSchema
from ..tables.decoding import TextFile
from ..tables.files import SourceFile
from .ids import StringEncoder, build_natural_index, count_pairs, to_string_array
from .rows import read_rows
from .tokenizer import strip_markup, tokenize_texts

_CHUNK_SIZE = 50_000  # tokens per task


def build_post_dataset(
    name: str, tables: list[TableWithSchema], options: ReadOptions, stop_word_file: SourceFile | None
) -> tuple[PostDataset, ReadReport]:
    source = read_rows(name, tables, options, "posts")
    if not source.batches:
        raise InputError(join_messages(" ", [f"{name} is empty of posts.", *source.notices]))
    texts = [strip_markup(rows.text) for rows in source.batches if rows.text is not None]
    words, post_words = _count_words(texts, _load_stop_words(stop_word_file, options))
    if not len(words):
        raise InputError(
            t"{name} has no words: links, @mentions, numbers and stop words do not count. "
            t"Check {OptionRef('text_column')}, or pass {OptionRef('stop_words', 'none')}."
        )

    users, user_by_code = source.build_index("user")
    author = user_by_code[np.concatenate([rows.expand_users() for rows in source.batches])]
    user_words = sum_by_author(post_words, author, len(users))
    times = source.resolve_times(tables, options)
    time = np.concatenate(times.batches) if times.batches else None
    posts = Posts(to_string_array(pl.concat(texts)), author, post_words, words, time)

    report = ReadReport(notices=source.notices + times.notices, file_summaries=source.file_summaries)
    if empty_count := int(np.count_nonzero(count_per_row(user_words) == 0)):
        users_phrase = format_count(empty_count, "user")
        message = f"{users_phrase} wrote no word that counts, and cannot be anyone's neighbour by words."
        report = report.with_notices(Notice("users_without_words", message, user_count=empty_count))
    return PostDataset.from_posts(user_words, users, words, posts), report


def _count_words(texts: list[pl.Series], stop_words: pl.Series) -> tuple[IdIndex, CsrMatrix]:
    """Return the vocabulary, and a posts × words matrix of counts.

    Posts are split into tokens at spaces, so that the slow word pattern runs only on the distinct tokens.
    """
    encoder = StringEncoder()
    token_batches = []
    for batch in parallel_map(partial(_encode_tokens, encoder), texts):
        token_batches.append(batch)
        progress.report("Counting words", len(token_batches) / len(texts))
    words, token_words = _map_tokens_to_words(encoder.get_strings(), stop_words)

    def count_batch(batch: tuple[Array, Array]) -> CsrMatrix:
        codes, offsets = batch
        return make_csr_view(np.ones(len(codes), np.float32), codes, offsets, token_words.shape[0]) @ token_words

    progress.report("Building the matrix")
    return words, vstack(list(parallel_map(count_batch, token_batches)), "csr")


def _encode_tokens(encoder: StringEncoder, texts: pl.Series) -> tuple[Array, Array]:
    """Return the codes of all tokens, and each text's offset into them."""
    tokens = texts.str.split(" ")
    return encoder.encode(tokens.explode()), compute_offsets(tokens.list.len().to_numpy())


def _map_tokens_to_words(tokens: pl.Series, stop_words: pl.Series) -> tuple[IdIndex, CsrMatrix]:
    """Return the vocabulary, and a tokens × words matrix of counts."""

    def tokenize_chunk(start: int) -> pl.DataFrame:
        occurrences = tokenize_texts(tokens.slice(start, _CHUNK_SIZE))
        is_stop_word = pl.col("word").is_in(stop_words.implode())
        return occurrences.filter(~is_stop_word).with_columns(pl.col("text") + start)

    occurrences = pl.concat(parallel_map(tokenize_chunk, range(0, len(tokens), _CHUNK_SIZE)))
    encoder = StringEncoder()
    codes = encoder.encode(occurrences["word"])
    words, word_by_code = build_natural_index(encoder.get_strings().slice(1))
    shape = len(tokens), len(words)
    return words, count_pairs(occurrences["text"].to_numpy(), word_by_code[codes - 1], shape)


def _load_stop_words(file: SourceFile | None, options: ReadOptions) -> pl.Series:
    if file is None:
        is_disabled = options.stop_words is not None  # "none"
        return pl.Series([] if is_disabled else sorted(load_stop_words()), dtype=pl.String)
    text = b"".join(TextFile(file, None).iter_blocks()).decode()
    return tokenize_texts(pl.Series(text.split(), dtype=pl.String))["word"]
