"""The user's terminal, on each platform."""

import sys

if sys.platform == "win32":
    from problemsetting.process.windows.console import on_resize, on_stop, prepare_streams, reading_keys
else:
    from problemsetting.process.posix.console import on_resize, on_stop, prepare_streams, reading_keys

__all__ = ["on_resize", "on_stop", "prepare_streams", "reading_keys"]
