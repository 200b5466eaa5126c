"""What tables mean: which column is which, what orders the events, and what a domain or an id is.

The readers only cut files into cells. Every decision about those is made here, and where two
readings are plausible it stops with a question whose answers are flags (`Hints`).
"""
