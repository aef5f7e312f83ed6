"""Show results to people and to scripts. Nothing else in bon prints."""
