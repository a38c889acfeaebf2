"""Posts each delivered verdict to its channel's webhook, as JSON."""

import hmac
from functools import partial

from aiohttp import ClientError, ClientSession, ClientTimeout

from newsift.stream import metrics
from newsift.stream.sending.queue import Failure, Parcel, Queue


class Webhook(Queue):
    noun, counter = "webhook", metrics.webhook_posts

    async def run(self, *, once: bool) -> None:
        async with ClientSession(trust_env=True, timeout=ClientTimeout(total=15)) as self._session:
            await super().run(once=False)  # each verdict has its own request, so waiting gains nothing

    def _is_due(self) -> bool:
        return self._verdicts.last_delivered(self.to.channel)[0] > self._cursor

    def _parcel(self) -> Parcel:
        ((seq, verdict_id, body),) = self._verdicts.delivered_after(self.to.channel, self._cursor, 1)
        return seq, [verdict_id], partial(self._post, verdict_id, body)

    async def _post(self, verdict_id: str, body: bytes) -> Failure | None:
        hook = self.settings.web.webhooks[self.to.channel]
        headers = {"Content-Type": "application/json", "User-Agent": "newsift", "Idempotency-Key": verdict_id}
        if hook.secret:
            signature = hmac.digest(hook.secret.get_secret_value().encode(), body, "sha256")
            headers["X-Newsift-Signature"] = f"sha256={signature.hex()}"
        url = str(hook.url.get_secret_value())
        try:
            async with self._session.post(url, data=body, headers=headers, allow_redirects=False) as reply:
                return None if 200 <= reply.status < 300 else Failure.of_answer(reply.status, reply.headers)
        except (ClientError, TimeoutError, ValueError) as error:
            return Failure(type(error).__name__)  # its text may quote the URL
