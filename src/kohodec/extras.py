"""Importing the libraries that only an optional extra installs."""

from importlib import import_module
from types import ModuleType

from kohodec.errors import KohodecError


class MissingExtraError(KohodecError, ImportError):
    """A feature needs a library that is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say in one line how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        # The package is on no index, so its bare name would find nothing, or a stranger's code.
        raise MissingExtraError(
            f'{error.name or module} is not installed: run pip install ".[{extra}]" in the kohodec '
            f'checkout, or pip install "kohodec[{extra}] @ git+URL" with its git URL'
        ) from error
