"""The networks: one file each, with its config, its loss and its export."""
