"""Where a source that ran on Polygon's Windows would act differently here."""

import re

from problemsetting.toolchain.references import code_only

# With these, a generator that ran on Polygon's Windows would make other tests here.
_UNREPEATABLE = re.compile(
    rb"(?<![\w.>])(?:std::)?(?:rand\s*\(\s*\)|(?:time|clock)\s*\(|srand|random_shuffle|random_device"
    rb"|default_random_engine|\w+_distribution|startTest|freopen"
    rb"|rnd\.next\(\s*\w+\.(?:size|length)\(\)\)?)"  # a 32-bit size_t chooses another overload
    rb"|int __builtin_\w+"  # only an old compiler lets a program define one
)
# Polygon's older compilers declared these without being asked.
_IMPLIED_HEADERS = {
    b"math": rb"sqrt|fabs|atan2|ceil|floor",
    b"string": rb"memset|memcpy|strlen|strcmp",
}


def with_implied_headers(source: bytes) -> bytes:
    for header, names in _IMPLIED_HEADERS.items():
        included = re.search(rb"bits/stdc|testlib\.h|<c%s>|<%s\.h>" % (header, header), source)
        if not included and re.search(rb"(?<![\w.>])(?:%s)\s*\(" % names, code_only(source)):
            source = b"#include <c%s>  // added by bon import\n" % header + source
    return source


def unrepeatable_call(generator: bytes) -> str | None:
    found = _UNREPEATABLE.search(code_only(generator))
    return found[0].decode().strip().removesuffix("(") if found else None
