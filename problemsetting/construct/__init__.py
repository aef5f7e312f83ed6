"""Build a validator and tests from a statement. An agent proposes; a gate with no model in it decides."""
