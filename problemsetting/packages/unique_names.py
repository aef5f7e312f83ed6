"""Names for the files of a package, or of an imported problem."""

import re
import unicodedata


class UniqueNames:
    """Hands out names that any file system and any judge takes, each once."""

    def __init__(self, *taken: str) -> None:
        self._taken = set(taken)

    def like(self, wanted: str) -> str:
        plain = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode()
        name = stem = re.sub(r"[^\w.-]+", "_", plain).strip("_.-")[:100] or "x"
        number = 1
        while (key := re.sub(r"\W", "_", name.lower())) in self._taken:
            number += 1
            name = f"{number}_{stem}"
        self._taken.add(key)
        return name
