"""Make up inputs, search through them, and shrink what is found. Stress tests and hardening share this."""
