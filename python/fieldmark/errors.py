"""The exceptions that fieldmark raises, beside Python's own."""


class Error(RuntimeError):
    """A failure that you can act on. The message names the file or option, and the cause."""


class UsageError(Error, ValueError):
    """A missing, impossible or contradictory option or argument."""


class ReadError(Error, OSError):
    """A file that cannot be read."""
