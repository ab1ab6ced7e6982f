"""Convert API records to table content for the widgets. The builders run in worker threads."""
