"""The results folder: its records, formats and migrations. Needs neither torch nor Ray."""
