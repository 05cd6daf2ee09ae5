"""The `kohodec` command. Each sub-command imports what it needs only when it runs."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    from kohodec.cli.app import run

    return run(arguments)
