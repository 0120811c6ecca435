"""A blind listening test: its trials, its page, its ratings and their summary."""
