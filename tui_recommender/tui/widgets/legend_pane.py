"""A pane that lists terms beside their meanings."""

from collections.abc import Sequence
from itertools import zip_longest

from textual.geometry import Size

from ..styled_text import fit_text, measure_text, wrap_text
from .pane import ScrollingTextPane


class LegendPane(ScrollingTextPane):
    """Its content is pairs of a term and a meaning. A meaning wraps within its own column."""

    def compute_layout(self, content: Sequence[tuple[str, str]], size: Size) -> int:
        term_width = max(measure_text(term) for term, _ in content) + 2
        self._lines = [
            [(f" {fit_text(label, term_width)}", "strong"), (line, "muted")]
            for term, meaning in content
            for label, line in zip_longest([term], wrap_text(meaning, size.width - term_width - 1), fillvalue="")
        ]
        return len(self._lines) - size.height
