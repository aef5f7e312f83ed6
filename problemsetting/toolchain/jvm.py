"""What building for the JVM takes: which class to start, and when a JDK needs its preview features."""

import io
import re
import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

PREVIEW_FLAG = "--enable-preview"
# These releases have `void main()` and sources with no class as a preview. Later ones have them for good.
_PREVIEW_RELEASES = range(21, 25)
FIRST_WITH_SHORT_MAIN = _PREVIEW_RELEASES.start

_CLASSIC_DESCRIPTOR, _SHORT_DESCRIPTOR = b"([Ljava/lang/String;)V", b"()V"
_PUBLIC_STATIC, _PRIVATE = 0x9, 0x2
_TEXT_TAG, _WIDE_TAGS = 1, (5, 6)
# The bytes that follow each tag in a class file's constant pool. A text has a length of its own.
_CONSTANT_SIZES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 2),
    15: 3,
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4),
    **dict.fromkeys(_WIDE_TAGS, 8),
}


class MainClass(NamedTuple):
    name: str
    is_classic: bool  # its method is `public static void main(String[])`, which every JDK can start


def release_of(version: str) -> int:
    """21, of `javac 21.0.2` or `openjdk version "21.0.2"`."""
    found = re.search(r"\b(?:1\.)?(\d+)", version)
    return int(found[1]) if found else 0


def has_short_main_as_preview(version: str) -> bool:
    return release_of(version) in _PREVIEW_RELEASES


def find_main_class(made: Mapping[str, bytes], preferred: str) -> MainClass | None:
    """The class to start, among the class files and jars that a compiler made."""
    found = [main for name, data in _class_files(made) for main in _mains(name, data)]

    def rank(main: MainClass) -> tuple[bool, ...]:
        simple_name = main.name.rpartition(".")[2]
        return main.is_classic, simple_name == preferred, simple_name == "Main"

    return max(found, key=rank, default=None)


def _class_files(made: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    for name, data in made.items():
        if name.endswith(".class"):
            yield name, data
        elif name.endswith(".jar"):
            import zipfile  # slow to load, and seldom needed

            with zipfile.ZipFile(io.BytesIO(data)) as jar:
                for member in jar.namelist():
                    # Kotlin packs its own library into the jar.
                    if member.endswith(".class") and not member.startswith(("kotlin/", "META-INF/")):
                        yield member, jar.read(member)


def _mains(file_name: str, class_file: bytes) -> Iterator[MainClass]:
    name = file_name.removesuffix(".class").replace("/", ".")
    for access, method, descriptor in _methods(class_file):
        if method == b"main" and descriptor in (_CLASSIC_DESCRIPTOR, _SHORT_DESCRIPTOR) and not access & _PRIVATE:
            yield MainClass(name, descriptor == _CLASSIC_DESCRIPTOR and access & _PUBLIC_STATIC == _PUBLIC_STATIC)


def _methods(class_file: bytes) -> list[tuple[int, bytes, bytes]]:
    """Each method's access flags, name and descriptor, as chapter 4 of the JVM specification lays them out."""
    stream = io.BytesIO(class_file)

    def number(form: str = ">H") -> int:
        return int(struct.unpack(form, stream.read(struct.calcsize(form)))[0])

    def members() -> list[tuple[int, bytes, bytes]]:
        found = []
        for _ in range(number()):
            found.append((number(), texts[number()], texts[number()]))
            for _ in range(number()):  # attributes
                stream.read(2)
                stream.read(number(">I"))
        return found

    stream.read(8)  # the magic number and the version
    texts, index, count = dict[int, bytes](), 1, number()
    while index < count:
        tag = number("B")
        if tag == _TEXT_TAG:
            texts[index] = stream.read(number())
        else:
            stream.read(_CONSTANT_SIZES[tag])
        index += 2 if tag in _WIDE_TAGS else 1
    stream.read(6)  # the class's access flags, name and superclass
    stream.read(2 * number())  # its interfaces
    members()  # its fields
    return members()
