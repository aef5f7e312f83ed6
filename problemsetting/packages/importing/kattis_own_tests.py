"""Read the folders under data/ in which a Kattis package tests its own validators."""

import posixpath
from collections.abc import Callable, Hashable, Mapping

from problemsetting.model.names import less_samples
from problemsetting.packages.importing.draft import ImportDraft
from problemsetting.packages.importing.kattis_groups import GroupReader, KattisSubtask, KattisTest
from problemsetting.packages.importing.own_tests import OwnTestImporter
from problemsetting.text import clean_chunks

# What a test's settings tell one kind of validator.
ArgumentsOf = Callable[[KattisTest], Hashable]


class KattisOwnTests:
    """bon gives arguments to a set and not to a test. So a test is imported only where a set has its arguments."""

    def __init__(self, draft: ImportDraft, groups: GroupReader, sets: Mapping[str, KattisSubtask]) -> None:
        self._draft, self._archive, self._groups = draft, draft.archive, groups
        self._importer = OwnTestImporter(draft)
        self._sets = {name: subtask.tests[-1] for name, subtask in sets.items()}

    def invalid_inputs(self, arguments_of: ArgumentsOf, obstacle: str) -> None:
        """`obstacle` says why none can be imported, if there is a reason."""
        for test in (*self._groups.tests_in("invalid_input"), *self._groups.tests_in("invalid_inputs")):
            given = f"{test.path}.in"
            fitting = [name for name, other in self._sets.items() if arguments_of(other) == arguments_of(test)]
            fits_all = set(less_samples(list(self._sets))) <= set(fitting)
            if obstacle:
                self._leave(test, obstacle)
            elif not self._survives_cleaning(given):
                self._leave(test, "bon would mend its line ends or its encoding")
            elif fits_all or (not fitting and not arguments_of(test)):
                self._importer.validator_test(posixpath.basename(test.path), given, None, is_valid=False)
            elif fitting:
                self._importer.validator_test(posixpath.basename(test.path), given, fitting[-1], is_valid=False)
            else:
                self._leave(test, "no set gives the validators its arguments")

    def outputs(self, arguments_of: ArgumentsOf, obstacle: str) -> None:
        """Like `invalid_inputs`, for the outputs that must be accepted or rejected."""
        folders = {"valid_output": "ac", "valid_outputs": "ac", "invalid_output": "wa", "invalid_outputs": "wa"}
        for folder, suffix in folders.items():
            for test in self._groups.tests_in(folder):
                output, answer = (self._archive.find(f"{test.path}.{ending}") for ending in ("out", "ans"))
                last_set = self._sets.get(less_samples(["", *self._sets])[-1], test)  # the one that bon tries them in
                if obstacle:
                    self._leave(test, obstacle)
                elif not (output and answer):
                    self._leave(test, "it lacks its .out or its .ans")
                elif arguments_of(test) != arguments_of(last_set):
                    self._leave(test, "it gives the output validator arguments of its own")
                else:
                    self._importer.checker_test(
                        posixpath.basename(test.path), f"{test.path}.in", output, answer, suffix
                    )

    def _survives_cleaning(self, name: str) -> bool:
        text = b"".join(self._archive.raw_chunks(name))
        try:
            return b"".join(clean_chunks([text], final_line_feed=False)) == text
        except UnicodeError:
            return False

    def _leave(self, test: KattisTest, reason: str) -> None:
        self._draft.leave(f"this test of a validator is left out, since {reason}", f"{test.path}.in")
        self._archive.unread -= {f"{test.path}.{ending}" for ending in ("in", "ans", "out")}
