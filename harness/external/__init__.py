"""Other tools: the cases that they are given, and the ranked lists that come back."""
