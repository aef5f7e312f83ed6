"""Find what a setter missed, with no work from the setter."""
