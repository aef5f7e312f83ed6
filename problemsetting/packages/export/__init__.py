"""Write a problem as a package for Polygon, Kattis, DOMjudge or CMS."""
