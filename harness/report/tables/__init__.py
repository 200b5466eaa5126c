"""A leaderboard's tables and captions as text, ready for any format."""
