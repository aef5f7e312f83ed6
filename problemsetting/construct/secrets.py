"""Keep keys out of everything that bon writes or shows."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


def redacted(text: str) -> str:
    """Providers quote a key in their errors, and a user's own agent may print one."""
    for name, value in sorted(os.environ.items(), key=lambda pair: -len(pair[1])):
        if _SECRET_NAME.search(name) and len(value) >= 8:
            text = text.replace(value, f"[{name}]")
    return re.sub(r"(?<=://)[^/\s@\"]+:[^/\s@\"]+@", "[credentials]@", text)
