"""Tells whether two addresses name the same picture or attached file."""

import re
from urllib.parse import unquote

_ADDRESS = re.compile(r"(?:\w+://)?([^?#]*)\??([^#]*)")
# Download counters put their own address in front of the file's.
_COUNTER = re.compile(r"^.*/(?=(?:[\w-]+\.)+(?!mp\d)[a-z]{2,8}/.*\.(?:mp[34]|m4[av]|ogg|opus)$)")
_MIRROR = re.compile(r"^(?:www|i|img|images?|cdn|static|media|)-?\d*\.")
_SIZE_IN_NAME = re.compile(r"(?:[-_]\d{2,4}x\d{2,4}|@\dx)(?=\.\w{3,4}$)")
_NUMBERED_FILE = re.compile(r"\d[^/]{0,200}\.(?:jpe?g|png|gif|webp|avif|svg|mp[34]|m4[av]|ogg|opus|pdf)$")
_CHOOSES_FILE = re.compile(r"(?:\w*[_-])?(?:id|n|no|p|page|date|day|ep|episode|file|name|url|src)=", re.I)
_CHOOSES_NOTHING = re.compile(
    r"(?:utm_\w+|x-(?:amz|goog)-[\w-]+|aw_\w+|_nc_\w+|\w*(?:token|signature|session|clid)\w*|sig|hmac|auth"
    r"|expires?|exp|policy|key-pair-id|awsaccesskeyid|hdn(?:ts|ea)|itok|nonce|cb|cachebust\w*|_|ref|source|from"
    r"|(?:max-?)?(?:w|h|width|height)|size|resize|fit|crop|dpr|quality|auto|fm|format|strip|ssl)(?:=|$)",
    re.IGNORECASE,
)
_LONGEST_ADDRESS = 4000


def media_key(address: str) -> str:
    """The same for one file whatever its size, signature, mirror or tracking.

    Stored digests depend on it, so a change makes known articles look edited.
    """
    parts = _ADDRESS.match(address)
    if not parts or len(address) > _LONGEST_ADDRESS:
        return address
    path = _SIZE_IN_NAME.sub("", _MIRROR.sub("", _COUNTER.sub("", unquote(parts[1]))))
    pairs = [pair for pair in parts[2].split("&") if pair and not _CHOOSES_NOTHING.match(pair)]
    # `/comics/412.png` says which file it is. `/latest.png` and `/image.php` leave that to the query.
    if _NUMBERED_FILE.search(path.rpartition("/")[2].lower()):
        pairs = [pair for pair in pairs if _CHOOSES_FILE.match(pair)]
    return f"{path}?{'&'.join(sorted(pairs))}"
