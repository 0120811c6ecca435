"""Recordings to prepared data: layouts, cleaning, pitch, alignment and a report."""

from typing import TYPE_CHECKING

from huamei.corpus.prepared import Prepared

if TYPE_CHECKING:
    from huamei.corpus.pipeline import prepare

__all__ = ["Prepared", "prepare"]


def __getattr__(name: str) -> object:
    # Reading prepared data needs none of the libraries that making it does.
    if name == "prepare":
        from huamei.corpus.pipeline import prepare

        return prepare
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
