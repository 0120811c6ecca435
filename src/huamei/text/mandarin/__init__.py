"""Mandarin: words, their readings in context, and how those change in speech."""

from huamei.text.mandarin.reader import is_reading, read, word_ends

__all__ = ["is_reading", "read", "word_ends"]
