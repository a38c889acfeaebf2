import logging
import re
import time
from datetime import datetime

import pytest

from newsift.config import Settings, load_settings
from newsift.config.notify import last_digest_time
from newsift.errors import ConfigError
from newsift.records import DAY, FactChange
from newsift.store.mutes import Mute, editing_mutes
from newsift.store.positions import Positions
from newsift.stream.sending import notifications
from newsift.stream.sending.messages import inert
from newsift.stream.sending.progress import destinations, troubles
from newsift.stream.sending.sender import sending
from tests.web.site import eventually, verdict

SERVICES = {
    "slack": "slack://T0AAAAAAA/B0BBBBBBB/s3cretCCCCCCCCCCCCCCCCCC",
    "slack blocks": "slack://T0AAAAAAA/B0BBBBBBB/s3cretCCCCCCCCCCCCCCCCCC?blocks=yes",
    "discord": f"discord://{'1' * 18}/{'s3cret' * 11}",
    "telegram": "tgram://123456789:s3cret_AAAAAAAAAAAAAAAAAAAA/4242",
    "ntfy": None,
}
UNRULY = (
    "@everyone <!channel> <@U123> @somebody [pay](https://b.example) <b>x</b> *a* _b_ ~~c~~ `d` ||e|| :fire:"
    " AT&T's &lt; 3 < 4\x1b\r\nBcc: eve@b.example"
)


@pytest.fixture(params=SERVICES)
def address(request, chat):
    return SERVICES[request.param] or chat.ntfy


def notifying(store, *addresses, once=True, **channel):
    store.settings = Settings(channels={"default": {"notify": list(addresses), **channel}})
    return sending(store, store.folder, once=once)


def test_an_update_leads_with_what_changed(store, chat, address):
    first = store.add(verdict("Depot fire in Vell", "Four are hurt."))
    change = FactChange("Four are hurt.", "Nine are hurt.")
    article = {"url": "https://vell.example/a_b?x=1&y=2"}
    with notifying(store, address) as missed:
        store.add(verdict("Held", kind="redundant", after=first), verdict("Elsewhere", channel="other"))
        store.add(
            verdict("Depot fire in Vell", kind="update", after=first, changes=[change], article=article)
        )
    lines = [
        "Update: Nine are hurt.",
        "Was: Four are hurt.",
        "From: Depot fire in Vell",
        "vell.example",
        article["url"],
    ]
    assert ([message.splitlines() for message in chat.messages], missed) == ([lines], [])


@pytest.mark.parametrize("count", [1, 2])
def test_a_publishers_text_is_no_mention_and_no_markup(store, chat, address, count):
    article = {"url": "https://b.example/@everyone/<!here>*x*)", "extra": {"source": "# @here"}}
    with notifying(store, address):
        store.add(*(verdict(UNRULY, f"> {UNRULY}", article=article) for _ in range(count)))
    (message,) = chat.messages
    assert "@everyone" in message.replace("\u200b", "") and "AT&T's" in message and "3 < 4" in message


def test_ordinary_text_is_left_as_it_is():
    line = "AT&T (T) up 5% at 10:30: ask ann@vell.example, see snake_case, C# and p<0.05 [video] | 港口"
    assert inert(line) == line


def test_a_burst_is_one_message_and_a_flood_is_few_with_every_article_in_order(store, chat, address):
    def stories(numbers):
        article = {"url": "https://vell.example/" + "a&" * 20}
        return (verdict(f"Story {n} 港口 & 🚢", "Teaser. " * 40, article=article) for n in numbers)

    with notifying(store, address):
        store.add(*stories(range(4)))
    assert len(chat.messages) == 1 and chat.messages[0].startswith("4 new articles")
    with notifying(store, address):
        store.add(*stories(range(4, 150)))
    assert re.findall(r"Story (\d+)", "".join(chat.messages)) == [str(n) for n in range(150)]
    assert len(chat.messages) <= 12


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "港" * 9000, "text": "&" * 9000},
        {"title": "", "article": {"url": f"https://b.example/{'a' * 3900}"}},
        {"title": "Bare"},
    ],
)
def test_any_one_article_fits(store, chat, address, fields):
    with notifying(store, address) as missed:
        store.add(verdict(**fields))
    assert (len(chat.messages), missed) == (1, [])


def test_mail_is_plain_text_to_its_own_recipient_and_waits_for_a_busy_server(store, mailbox):
    mailbox.answer = "451 Try later"
    with notifying(store, mailbox.address) as missed:
        store.add(verdict(f"Café {UNRULY}", "Crossings stop."))
    assert (mailbox.mails, len(missed)) == ([], 1)
    mailbox.answer = "250 OK"
    with notifying(store, mailbox.address):
        pass
    ((recipients, mail),) = mailbox.mails
    assert (recipients, mail["Bcc"], mail.get_content_type()) == (["ann@vell.example"], None, "text/plain")
    assert mail["Subject"].startswith("Café") and "Crossings stop." in mail.get_content()


def test_a_running_process_gathers_a_burst_and_retries_it(store, chat, monkeypatch):
    monkeypatch.setattr(notifications, "QUIET_SECONDS", 0.2)
    chat.answer = lambda body: (200 if chat.tries else 503, {})
    with notifying(store, chat.ntfy, once=False):
        store.add(verdict("A"), verdict("B"))
        eventually(lambda: chat.messages)
        store.add(verdict("C"))
        eventually(lambda: len(chat.messages) == 2)
    assert [message.split() for message in chat.messages] == [["2", "new", "articles", "A", "B"], ["C"]]


def test_a_failing_address_is_shown_without_its_secret_and_holds_up_no_other(store, chat, address, caplog):
    caplog.set_level(logging.DEBUG)
    other = chat.ntfy.replace("s3cret-topic", "other")
    chat.answer = lambda body: (200 if b'"other"' in body else 404, {})
    with notifying(store, other, address) as missed:
        store.add(verdict("A"))
    ((destination, trouble),) = troubles(store.settings, positions := Positions(store.database))
    assert (chat.messages, destination.number, trouble.cause) == (["A"], 2, "HTTP 404")
    assert "notification failed" in caplog.text
    assert "s3cret" not in repr([caplog.text, missed, destination.label, store.settings, positions.under("")])


def test_a_mended_address_gets_what_was_waiting_and_an_added_one_does_not(store, chat):
    chat.answer = lambda body: (403 if b"wrong" in body else 200, {})
    with notifying(store, chat.ntfy.replace("s3cret", "wrong")):
        store.add(verdict("A"))
    for addresses in ([chat.ntfy], [chat.ntfy, SERVICES["discord"]]):
        with notifying(store, *addresses):
            pass
    assert chat.messages == ["A"]


def test_what_a_removed_address_has_missed_goes_to_no_other_and_waits_for_its_return(store, chat):
    gone, kept = (chat.ntfy.replace("s3cret", name) for name in ("gone", "kept"))
    with notifying(store, kept, gone):
        pass
    with notifying(store, kept):
        store.add(verdict("A"))
    with notifying(store, kept, chat.ntfy):
        pass
    assert chat.messages == ["A"]
    with notifying(store, kept, chat.ntfy, gone):
        pass
    assert chat.messages == ["A", "A"]


def test_an_article_that_is_refused_is_set_aside_and_the_rest_of_its_burst_is_sent(store, chat):
    chat.answer = lambda body: (400 if b"Story 5" in body else 200, {})
    stories = [verdict(f"Story {n}") for n in range(9)]
    with notifying(store, chat.ntfy) as missed:
        store.add(*stories)
    assert re.findall(r"Story (\d)", "".join(chat.messages)) == list("01234678")
    ((_, trouble),) = troubles(store.settings, Positions(store.database))
    assert ([each.verdict for each in trouble.set_aside], len(missed)) == ([stories[5].id], 1)


def test_retry_after_outlasts_a_restart(store, chat):
    chat.answer = lambda body: (429, {"Retry-After": "3600"})
    for title in "AB":
        with notifying(store, chat.ntfy):
            store.add(verdict(title))
    assert chat.tries == 1


def test_history_copied_into_a_new_folder_and_muted_stories_are_not_sent(store, chat):
    with notifying(store, chat.ntfy):
        store.add(verdict("Last week"), days_ago=6)
        muted = store.add(verdict("Muted"), verdict("Today"), verdict("Muted too", story="s"))
        with editing_mutes(store.folder) as mutes:
            mutes |= dict.fromkeys([muted.story, "s"], Mute("default", ""))
    assert chat.messages == ["Today"]


def test_a_digest_is_sent_once_when_its_time_has_come(store, chat, address):
    def run():
        with notifying(store, address, digest_at="07:00", digest_only=True, digest_top=2):
            pass

    def report(title, site, **fields):
        return verdict(title, article={"url": f"https://{site}.example/1"}, **fields)

    store.add(report("Chess final", "a"))
    fire = store.add(report("Depot fire @here", "a"))
    store.add(
        report("Blaze", "b", kind="redundant", after=fire),
        report("Depot fire out", "c", kind="update", after=fire),
    )
    run()
    assert chat.messages == []
    (destination,) = destinations(store.settings)
    Positions(store.database).put({destination.key: b"%d" % (time.time() - 2 * DAY)})
    run(), run()
    (message,) = chat.messages
    assert re.match(r"(?s)Top stories.*Depot fire.*Depot fire out.*3 outlets.*Chess final", message)


@pytest.mark.parametrize(
    ("times", "now", "due"),
    [
        (["07:00", "19:30"], "2025-03-04 19:29", "2025-03-04 07:00"),
        (["7:00"], "2025-03-04 06:59", "2025-03-03 07:00"),
        (["Tuesday 08:00"], "2025-03-04 07:59", "2025-02-25 08:00"),
    ],
)
def test_digest_times_are_local(times, now, due):
    assert (
        last_digest_time(times, datetime.fromisoformat(now).timestamp())
        == datetime.fromisoformat(due).timestamp()
    )


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ('notify = ["json://127.0.0.1", "slak://s3cret"]', r"channels.sea.notify\[2\]: is not an address"),
        ('notify = "discord://s3cret"', r"channels.sea.notify\[1\]"),
        ('notify = ["https://127.0.0.1/s3cret"]', "web.webhooks"),
        ('notify = "json://127.0.0.1"\ndigest_at = "25:00"', "'25:00' is not a time"),
        ('digest_at = "07:00"', "needs `notify`"),
        ('notify = "json://127.0.0.1"\ndigest_only = true', "needs `digest_at`"),
    ],
)
def test_a_mistake_is_named_and_its_address_is_not(tmp_path, caplog, lines, named):
    (tmp_path / "newsift.toml").write_text(f"[channels.sea]\n{lines}")
    with pytest.raises(ConfigError, match=named) as raised:
        load_settings(tmp_path / "newsift.toml")
    assert "s3cret" not in str(raised.value) + caplog.text
