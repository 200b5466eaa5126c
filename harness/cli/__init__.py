"""Parses and prints. Heavy imports wait until a command needs them."""
