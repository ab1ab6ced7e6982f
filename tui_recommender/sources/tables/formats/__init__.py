"""One module per input format, and the parsing steps that several formats share."""
