"""This folder goes on a Python program's path, where Python finds sitecustomize.py. So it must hold nothing else."""
