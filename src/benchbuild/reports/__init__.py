"""Results as tables, plots and a leaderboard."""
