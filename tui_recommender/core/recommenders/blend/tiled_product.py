"""The compiled product of a sparse batch and a dense float32 matrix, in SciPy's order of additions."""

import numpy as np

from ...linalg.all_pairs.simd import SIMD_WIDTH, allocate_aligned, load, prefetch, store
from ...linalg.arrays import Array, compute_offsets
from ...linalg.jit import compile_strict
from ...linalg.sparse import CsrMatrix, expand_row_indices, make_csr_view
from .kernel_arrays import VALUES_PER_CACHE_LINE, CsrArrays, to_csr_arrays

_BLOCK_HEIGHT = 512  # rows of a tile that are processed together, so that they stay in the L2 cache


def split_into_tiles(matrix: Array) -> Array:
    """Return the zero-padded columns of `matrix` as contiguous tiles, with shape (tiles, rows, SIMD_WIDTH)."""
    tile_count = -(-matrix.shape[1] // SIMD_WIDTH)
    tiles = allocate_aligned(tile_count * len(matrix) * SIMD_WIDTH, np.float32)
    tiles = tiles.reshape(tile_count, len(matrix), SIMD_WIDTH)
    for index, tile in enumerate(tiles):
        columns = matrix[:, index * SIMD_WIDTH : (index + 1) * SIMD_WIDTH]
        tile[:, : columns.shape[1]] = columns
    return tiles


def multiply_tiled(inputs: CsrMatrix, tiles: Array) -> Array:
    """Return `inputs` @ the zero-padded matrix of `tiles`. The columns of `inputs` must be sorted within each row."""
    row_count = inputs.shape[0]
    product = np.empty((row_count, len(tiles) * SIMD_WIDTH), np.float32)
    sums = allocate_aligned(row_count * SIMD_WIDTH, np.float32)
    _fill_product(to_csr_arrays(_stack_blocks(inputs)), tiles, sums, product)
    return product


def _stack_blocks(inputs: CsrMatrix) -> CsrMatrix:
    """Return a vertical stack of copies of `inputs`, in which copy i keeps only the i-th `_BLOCK_HEIGHT` columns."""
    row_count, column_count = inputs.shape
    block_count = -(-column_count // _BLOCK_HEIGHT)
    blocks = (inputs.indices // _BLOCK_HEIGHT).astype(np.min_scalar_type(block_count))  # small keys get a radix sort
    order = np.argsort(blocks, kind="stable")
    rows = blocks.astype(np.int64) * row_count + expand_row_indices(inputs)
    offsets = compute_offsets(np.bincount(rows, minlength=block_count * row_count))
    return make_csr_view(inputs.data.take(order), inputs.indices.take(order), offsets, column_count)


@compile_strict
def _fill_product(blocks: CsrArrays, tiles: Array, sums: Array, product: Array) -> None:
    """Fill `product`, one tile at a time. Each row also prefetches its share of the tile's next block."""
    offsets, columns, weights = blocks
    row_count, width = product.shape
    block_size = _BLOCK_HEIGHT * SIMD_WIDTH
    lines_per_row = block_size // (VALUES_PER_CACHE_LINE * row_count + 1) + 1
    for tile_index in range(len(tiles)):
        tile = tiles[tile_index]
        sums[:] = 0
        for block in range(-(-len(tile) // _BLOCK_HEIGHT)):
            for row in range(row_count):
                for line in range(row * lines_per_row, (row + 1) * lines_per_row):
                    prefetch(tile, (block + 1) * block_size + line * VALUES_PER_CACHE_LINE)
                total = load(sums, row * SIMD_WIDTH)
                for index in range(offsets[block * row_count + row], offsets[block * row_count + row + 1]):
                    total = total + load(tile, np.int64(columns[index]) * SIMD_WIDTH) * weights[index]
                store(sums, row * SIMD_WIDTH, total)
        for row in range(row_count):
            store(product, row * width + tile_index * SIMD_WIDTH, load(sums, row * SIMD_WIDTH))
