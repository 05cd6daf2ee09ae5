"""The entropy coder that the codecs share."""
