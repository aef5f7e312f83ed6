"""Windows: a thread starts the programs of each slot, each in a Job Object."""
