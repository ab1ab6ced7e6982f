"""Widgets render the content that they are given, and run no queries of their own except to list users or items."""
