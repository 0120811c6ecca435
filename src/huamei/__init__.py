"""Mandarin, Cantonese and English text-to-speech."""
