"""Linux and macOS: a lean worker process starts the programs of each slot."""
