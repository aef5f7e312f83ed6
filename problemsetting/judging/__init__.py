"""The jury: what is valid, what the answer is, and which verdict a solution gets. It knows nothing of io/."""
