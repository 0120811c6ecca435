"""English: Latin-letter words to ARPAbet."""

from huamei.text.english.reader import is_reading, read

__all__ = ["is_reading", "read"]
