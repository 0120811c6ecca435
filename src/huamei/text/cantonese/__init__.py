"""Cantonese: Han characters to words and jyutping."""

from huamei.text.cantonese.reader import is_reading, read

__all__ = ["is_reading", "read"]
