"""What a server's headers say about when to come back, in seconds from now and at most a day."""

import re
from collections.abc import Mapping

from newsift.dates import parse_date
from newsift.records import DAY

_UNSTATED_RETRY_SECONDS = 900


def retry_after(status: int, headers: Mapping[str, str], now: float) -> float | None:
    """None unless the server is asking for fewer requests."""
    stated = headers.get("retry-after", "").strip()
    if status != 429 and not (status == 503 and stated):
        return None
    seconds = float(stated) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", stated) else _until(stated, headers, now)
    return _UNSTATED_RETRY_SECONDS if seconds is None else min(max(seconds, 1), DAY)


def fresh_for(headers: Mapping[str, str], now: float) -> float:
    control = headers.get("cache-control", "").lower()
    if "no-cache" in control or "no-store" in control:
        return 0
    stated = re.search(r"\bmax-age=\"?([0-9]{1,12})", control)
    lifetime = int(stated[1]) if stated else _until(headers.get("expires", ""), headers, now)
    in_cache = re.match(r"[0-9]{1,12}", headers.get("age", "").strip())
    return min(max((lifetime or 0) - (int(in_cache[0]) if in_cache else 0), 0), DAY)


def _until(date: str, headers: Mapping[str, str], now: float) -> float | None:
    """By the server's clock where it gives one, since ours may differ."""
    moment = parse_date(date)
    sent = moment and parse_date(headers.get("date", ""))
    return moment.timestamp() - (sent.timestamp() if sent else now) if moment else None
