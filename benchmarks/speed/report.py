"""Format benchmark results as rows of a Markdown table."""

import math
from dataclasses import dataclass
from typing import Any

from .runner import Measurement

GIGABYTE = 10**9
TABLE_HEADER = "| Work | Ours | Peak | Peer | Theirs | Peak | Times as fast | Target | Answers |\n" + "|---" * 9 + "|"


@dataclass
class ResultRow:
    task: str
    product: Measurement
    peer_name: str = ""
    peer: Measurement | None = None
    results_agree: bool | None = None  # None if the results are not comparable
    min_speedup: float | None = None  # this and the following fields are optional targets
    max_seconds: float | None = None
    max_memory_ratio: float | None = None  # the product's peak over the peer's
    max_bytes: int | None = None

    def __str__(self) -> str:
        speedup = f"{self.peer.seconds / self.product.seconds:.2f}" if self.peer else ""
        agreement = {True: "agree", False: "DIFFER", None: ""}[self.results_agree]
        cells = [self.task, *_format_measurement(self.product), self.peer_name, *_format_measurement(self.peer)]
        return f"| {' | '.join([*cells, speedup, self._format_targets(), agreement])} |"

    def _format_targets(self) -> str:
        product, peer = self.product, self.peer
        targets = []
        if self.min_speedup:
            targets.append((f"{self.min_speedup:.2g}×", peer.seconds >= self.min_speedup * product.seconds))
        if self.max_seconds:
            targets.append((_format_duration(self.max_seconds), product.seconds <= self.max_seconds))
        if ratio := self.max_memory_ratio:
            targets.append((f"{ratio:.0%} of the memory", product.peak_bytes <= ratio * peer.peak_bytes))
        if self.max_bytes:
            targets.append((f"{self.max_bytes / GIGABYTE:g} GB", product.peak_bytes <= self.max_bytes))
        return "; ".join(f"{target}: {'met' if is_met else 'MISSED'}" for target, is_met in targets)


def _format_duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _format_measurement(run: Measurement | None) -> tuple[str, str]:
    return (_format_duration(run.seconds), f"{run.peak_bytes / 1e6:,.0f} MB") if run else ("", "")


def is_close(actual: Any, expected: Any, tolerance: float = 1e-5) -> bool:
    """Compare numbers, or non-empty nested lists of them. The default `tolerance` allows for a peer's float32."""
    if isinstance(actual, list):
        pairs = zip(actual, expected, strict=True)
        return 0 < len(actual) == len(expected) and all(is_close(a, b, tolerance) for a, b in pairs)
    return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance / 10)
