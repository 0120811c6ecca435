"""Mandarin, Cantonese and English text-to-speech.

>>> huamei.load().say("你好，世界。").save("hello.wav")
"""

from typing import TYPE_CHECKING, Any

from huamei.errors import HuameiError, SkippedTextWarning

if TYPE_CHECKING:
    from huamei.engine.voice import Speech, Voice, load

__all__ = ["HuameiError", "SkippedTextWarning", "Speech", "Voice", "load"]


def __getattr__(name: str) -> Any:
    """Import the engine on first use, so that commands which make no sound start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'huamei' has no attribute {name!r}")
    from huamei.engine import voice

    return getattr(voice, name)
