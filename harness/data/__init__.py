"""Files and simulators, each turned into the one event table."""
