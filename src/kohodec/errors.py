"""The errors that users of the package can meet."""


class KohodecError(ValueError):
    """Base of every error that bad data, a bad file or a bad argument causes."""


class InputError(KohodecError):
    """A picture or an argument cannot be used as given."""


class FormatError(KohodecError):
    """A file is damaged, is not ours, or needs a later version of kohodec."""


class NetworkError(KohodecError):
    """A network is missing, damaged, or not the one that a file names."""
