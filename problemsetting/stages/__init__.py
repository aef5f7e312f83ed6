"""The four stages, and the io/ folder that they keep."""
