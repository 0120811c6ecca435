"""The errors that users see. The command line prints their message and exits with status 2."""

from collections.abc import Iterator
from contextlib import contextmanager


class HuameiError(Exception):
    """Something the user can put right; the message names the cause."""


class TextError(HuameiError, ValueError):
    """Text, markup or a lexicon that cannot be read."""


class OptionError(HuameiError, ValueError):
    """An option that is unknown or out of range."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class VoiceError(HuameiError):
    """A voice that is missing, damaged or too new."""


class FileError(HuameiError):
    """A file that cannot be read or written."""


class CorpusError(HuameiError):
    """Recordings or prepared data that cannot be used."""


class TrainingError(HuameiError):
    """A config or run that cannot start, resume or go on."""


class MissingExtraError(HuameiError):
    """A feature whose optional dependencies are not installed."""


class SkippedTextWarning(UserWarning):
    """Part of the text could not be read and was left out of the speech."""


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import inside the block into an error that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the '{extra}' extra ({error.name} is not installed); "
            f'in the huamei checkout, run: pip install ".[{extra}]"'
        ) from error
