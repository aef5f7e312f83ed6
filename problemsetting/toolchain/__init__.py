"""Turn source files into programs that the engine can run."""
