"""A leaderboard on screen, and as Markdown, HTML, LaTeX, CSV and charts."""
