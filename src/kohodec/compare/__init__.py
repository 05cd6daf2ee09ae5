"""What kohodec would gain on a user's own pictures, as one HTML page and as JSON."""

from kohodec.compare.report import Report, write_report

__all__ = ["Report", "write_report"]
