"""Posts each delivered verdict to its channel's webhook, as JSON."""

import hmac
from functools import partial

import aiohttp

from newsift.config.web import WebhookSettings
from newsift.store.verdicts import VerdictLog
from newsift.stream.sending.receiver import Failure, Parcel

_TIMEOUT = aiohttp.ClientTimeout(total=15)


class Webhook:
    def __init__(
        self, hook: WebhookSettings, channel: str, verdicts: VerdictLog, session: aiohttp.ClientSession
    ) -> None:
        self._session = session
        self._hook = hook
        self._channel = channel
        self._verdicts = verdicts

    def start(self, last_seq: int) -> int:
        return last_seq

    def is_due(self, cursor: int, *, ending: bool) -> bool:
        return bool(self._verdicts.delivered_after(self._channel, cursor, 1))

    def parcel(self, cursor: int, most: int | None) -> Parcel:
        ((seq, verdict_id, body),) = self._verdicts.delivered_after(self._channel, cursor, 1)
        return Parcel(seq, [verdict_id], partial(self._post, verdict_id, body))

    async def _post(self, verdict_id: str, body: bytes) -> Failure | None:
        headers = {"Content-Type": "application/json", "User-Agent": "newsift", "Idempotency-Key": verdict_id}
        if self._hook.secret:
            signature = hmac.digest(self._hook.secret.get_secret_value().encode(), body, "sha256")
            headers["X-Newsift-Signature"] = f"sha256={signature.hex()}"
        url = str(self._hook.url.get_secret_value())
        try:
            async with self._session.post(
                url, data=body, headers=headers, allow_redirects=False, timeout=_TIMEOUT
            ) as reply:
                return None if 200 <= reply.status < 300 else Failure.of_answer(reply.status, reply.headers)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            return Failure(type(error).__name__)  # its text may quote the URL
