"""One training loop for every model, and the export of a run to a voice."""
