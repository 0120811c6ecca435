"""Recordings to prepared data: layouts, cleaning, pitch, alignment and a report."""
