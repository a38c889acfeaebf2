"""How large input may be, wherever it comes from."""

MAX_DOCUMENT_BYTES = 15_000_000  # a response after decompression, a saved feed, or a record of a file
TOO_LARGE = "over the limit of 15 MB"


def too_much_text(title: str, text: str) -> bool:
    """For one article: over 1 MB."""
    return len((title + text).encode(errors="replace")) > 1_000_000
