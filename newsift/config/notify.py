"""A channel's `notify` addresses, and the times of its digests."""

import logging
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, SecretStr

from newsift.config.section import listed

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_TIME = re.compile(rf"(?:({'|'.join(_DAYS)})[a-z]{{0,6}} )?([01]?\d|2[0-3]):([0-5]\d)(?::00)?", re.IGNORECASE)


def apprise_service(address: SecretStr) -> Any:
    """Apprise's plugin for the address, or None."""
    for name in ("apprise", "urllib3"):  # what they log quotes addresses
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    from apprise import Apprise, AppriseAsset

    # With no icon, no reader's device is sent to fetch one from Apprise's site.
    asset = AppriseAsset(
        app_id="newsift", app_desc="newsift", image_url_mask="", image_url_logo="", async_mode=False
    )
    return Apprise.instantiate(address.get_secret_value(), asset)


def _usable(address: SecretStr) -> SecretStr:
    address = SecretStr(address.get_secret_value().strip())
    if re.match(r"\w{1,20}://", address.get_secret_value()) and apprise_service(address) is not None:
        return address
    raise ValueError(
        "is not an address that Apprise can use, such as ntfys://HOST/TOPIC or discord://ID/TOKEN;"
        " a plain webhook goes under [web.webhooks]"
    )


def _time(written: object) -> str:
    """TOML has a type for a bare time."""
    if not _TIME.fullmatch(text := str(written).strip()):
        raise ValueError(f'{text[:40]!r} is not a time such as "07:30" or "Mon 07:30"')
    return text


Addresses = Annotated[list[Annotated[SecretStr, AfterValidator(_usable)]], BeforeValidator(listed)]
DigestTimes = Annotated[list[Annotated[str, BeforeValidator(_time)]], BeforeValidator(listed)]


def last_digest_time(times: Iterable[str], moment: float) -> int:
    """The latest of these local times that is not after `moment`, in seconds since the epoch."""
    today = datetime.fromtimestamp(moment)  # noqa: DTZ006 (naive, so that a day's step keeps the hour)
    due = (
        int(day.replace(hour=int(time[2]), minute=int(time[3]), second=0, microsecond=0, fold=0).timestamp())
        for time in filter(None, map(_TIME.fullmatch, times))
        for day in (today - timedelta(days=back) for back in range(8))
        if (time[1] or _DAYS[day.weekday()]).lower() == _DAYS[day.weekday()]
    )
    return max(each for each in due if each <= moment)
