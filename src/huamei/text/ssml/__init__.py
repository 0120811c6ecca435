"""SSML to runs of plain text, each with one language and delivery."""

from huamei.text.ssml.parser import parse
from huamei.text.ssml.runs import Run, sentences

__all__ = ["Run", "parse", "sentences"]
