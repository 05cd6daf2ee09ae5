"""A slow decoder that follows docs/format.md. Only its tests import the package."""
