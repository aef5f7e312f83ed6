"""What Kattis calls the languages."""


def kattis_language(language: str) -> str:
    """Its code for one of bon's built-in languages."""
    return "python3" if language == "python" else language
