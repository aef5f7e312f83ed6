"""Run commands under limits and report plain facts about how they ended."""
