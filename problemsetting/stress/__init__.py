"""Search for a small valid input on which a solution fails."""
