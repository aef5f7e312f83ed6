"""The few facts that bon must not forget. They are outside the cache, so `bon clean` leaves them."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from problemsetting.process.files import replace_with_bytes


def state_folder() -> Path:
    return platformdirs.user_state_path("bon", appauthor=False)


def recall(topic: str, about: Path) -> Any:
    """What was remembered of a file or a folder, or None."""
    try:
        return json.loads(_location(topic, about).read_bytes())
    except (OSError, ValueError):
        return None


def remember(topic: str, about: Path, value: object) -> None:
    """Where nothing can be written, bon behaves next time as it does on a new machine."""
    location = _location(topic, about)
    with suppress(OSError):
        location.parent.mkdir(parents=True, exist_ok=True)
        replace_with_bytes(location, json.dumps(value).encode())


def _location(topic: str, about: Path) -> Path:
    return state_folder() / topic / f"{hashlib.sha256(bytes(about.resolve())).hexdigest()[:32]}.json"
