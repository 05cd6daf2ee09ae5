"""The `.koh` file: a header, sections that can be skipped, and pages of checksummed tiles."""
