"""Run steps in parallel, each at most once, through a content-addressed cache."""
