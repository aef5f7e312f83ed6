"""Packages for other systems: export a finished problem, and import one."""
