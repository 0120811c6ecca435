"""Text to units to tokens: the one front end for training and speaking."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from huamei.text.frontend import FrontEnd, Lexicon

__all__ = ["FrontEnd", "Lexicon"]


def __getattr__(name: str) -> object:
    # Most of the package needs only the types or the phone set, and should not pay for the rest.
    if name in __all__:
        from huamei.text import frontend

        return getattr(frontend, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
