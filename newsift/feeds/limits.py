"""The most that newsift takes from a feed or a file."""

MAX_DOCUMENT_BYTES = 15_000_000
"""One response after decompression, one saved feed, or one record of a file."""
TOO_LARGE = "over the limit of 15 MB"

MAX_TAGS = 500_000
"""In one feed or page. Parsing time follows the number of tags, not the bytes."""

MAX_PARSED_ITEMS = 50_000

MAX_ITEMS = 5_000
"""The items that one feed's record remembers, which keeps it under half a megabyte."""
