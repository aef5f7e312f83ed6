"""The four stages, which turn an open problem into a built one."""
