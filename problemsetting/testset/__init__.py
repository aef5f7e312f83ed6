"""A problem's tests as files: the plan, io/, its record and its backups."""
