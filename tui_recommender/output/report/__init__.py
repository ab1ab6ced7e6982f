"""The report: a self-contained HTML file without scripts or network requests."""

REPORT_SUFFIXES = (".html", ".htm")
