"""Run the stages again whenever a file that matters is saved."""
