"""Parse a command line, call one function, show its result, choose the exit code."""
