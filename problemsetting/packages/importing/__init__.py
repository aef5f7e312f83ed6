"""Make a problem of a Polygon or a Kattis package."""
