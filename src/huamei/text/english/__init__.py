"""English: Latin-letter words to ARPAbet."""

from huamei.text.english.lexicon import is_noun, is_word
from huamei.text.english.reader import is_reading, read

__all__ = ["is_noun", "is_reading", "is_word", "read"]
