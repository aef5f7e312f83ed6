"""Write a package's tests of its validators and its checker where bon runs them."""

import re

from problemsetting.model.names import less_samples
from problemsetting.packages.importing.draft import ImportDraft
from problemsetting.packages.unique_names import UniqueNames


class OwnTestImporter:
    """Its arguments are files of the package. They are copied byte for byte, since any byte may be the point."""

    def __init__(self, draft: ImportDraft) -> None:
        self._draft, self._archive = draft, draft.archive
        self._names: dict[str, UniqueNames] = {}
        self._seen: set[tuple[str, bytes]] = set()

    def validator_test(self, name: str, given: str, set_name: str | None, *, is_valid: bool) -> None:
        folder = "checkers/valid" if is_valid else "checkers/invalid"
        if set_name and less_samples(list(self._draft.sets)) != [set_name]:
            folder += f"/{set_name}"
        # Each of a Polygon package's validators may have the same test.
        if (key := (folder, self._archive.fingerprint(given))) not in self._seen:
            self._seen.add(key)
            self._draft.write(f"{self._place(folder, name)}.in", self._archive.raw_chunks(given))

    def checker_test(self, name: str, given: str, output: str, answer: str, suffix: str) -> None:
        """`suffix` is ac, wa or je."""
        stem = self._place("judge/tests", re.sub(r"-(ac|wa|je)$", "", name))
        for ending, file in ((".in", given), (f"-{suffix}.out", output), (".sol", answer)):
            self._draft.write(stem + ending, self._archive.raw_chunks(file))

    def _place(self, folder: str, name: str) -> str:
        return f"{folder}/{self._names.setdefault(folder, UniqueNames()).like(name)}"
