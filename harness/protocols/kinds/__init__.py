"""One file for each protocol. `protocols.protocol` finds them all."""
