"""bon: tests and answers that programming-contest setters can trust."""

__version__ = "0.2.0"
