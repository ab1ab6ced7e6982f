"""Presentation of results: table definitions, text for terminals, exports and the HTML report."""
