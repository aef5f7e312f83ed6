"""The checker that a package gets when the problem has none of its own."""

from problemsetting.model.settings import Settings
from problemsetting.packages.adapter_info import COMPARISON, AdapterInfo
from problemsetting.packages.one_file import template


def comparer(settings: Settings, *, interactive: bool = False) -> bytes:
    """bon's own comparison, as the source of a testlib checker."""
    error = settings.allowed_error
    own = {key: getattr(settings, key) for key in COMPARISON if getattr(settings, key) is not None}
    constants = (
        f'#define MODE string("{"interactor" if interactive else settings.compare}")\n'
        f"const bool HAS_TOLERANCE = {int(bool(error))}, ON_INTEGERS = {int(bool(error and error.on_integers))};\n"
        f"const double ABSOLUTE = {error.absolute if error else 0}, RELATIVE = {error.relative if error else 0};\n"
    )
    adapter_info = AdapterInfo({} if interactive else own, made_by_bon=True)
    return adapter_info.line("//") + constants.encode() + template("compare.cpp")
