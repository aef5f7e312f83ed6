"""What can go wrong with a format."""

Key = tuple[str, ...]


class FormatError(Exception):
    """The format itself is at fault. `key` is the path of the TOML key to look at."""

    def __init__(self, key: Key, message: str, help: str = "") -> None:
        super().__init__(f"{'.'.join(key)}: {message}" if key else message)
        self.key, self.help = key, help


class ImpossibleError(FormatError):
    """With the values chosen so far, no input can meet this key's constraint. Other values might."""


class TooLargeError(FormatError):
    """The test would pass a size limit."""
