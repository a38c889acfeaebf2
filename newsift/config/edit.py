"""Adds feeds to the settings file and removes them, keeping its comments and layout."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import tomlkit
from tomlkit.items import AoT

from newsift.config.feeds import FeedSettings, told_apart
from newsift.config.load import read_text, settings_in
from newsift.disk import editing, replace_file
from newsift.errors import ConfigError


class FeedList:
    def __init__(self, text: str) -> None:
        self._document = tomlkit.parse(text)
        self.feeds = [FeedSettings.model_validate(each) for each in tomllib.loads(text).get("feeds", [])]

    def add(self, feeds: Iterable[FeedSettings]) -> list[FeedSettings]:
        """Returns those that were not there yet. The others only gain folders."""
        places = {key: at for at, feed in enumerate(self.feeds) for key in (feed.name, feed.url)}
        entries = self._document.get("feeds", tomlkit.aot())
        count = len(self.feeds)
        for feed in told_apart([*self.feeds, *feeds])[count:]:
            if (at := places.get(feed.url, None if feed.alias else places.get(feed.name))) is None:
                places[feed.name] = places[feed.url] = len(self.feeds)
                self.feeds.append(feed)
                entry = tomlkit.table() if isinstance(entries, AoT) else tomlkit.inline_table()
                entry.update(feed.model_dump(exclude_defaults=True))
                entries.append(entry)
            elif (filed := self.feeds[at].also_in(feed.folders)) != self.feeds[at]:
                if isinstance(entries[at], str):  # a bare address
                    entries[at] = tomlkit.inline_table().add("url", filed.url)
                self.feeds[at], entries[at]["folder"] = filed, filed.folder
        if self.feeds and "feeds" not in self._document:
            self._document["feeds"] = entries
        return self.feeds[count:]

    def remove(self, feed: FeedSettings) -> None:
        """Comment lines inside the entry stay: the parser counts those above the next table among them."""
        at = self.feeds.index(feed)
        del self.feeds[at]
        entries = self._document["feeds"]
        if not isinstance(entries, AoT):
            del entries[at]
            return
        # An emptied table with a unique mark is easy to cut from the text, and leaves its comments in place.
        mark = f"removed-{os.urandom(8).hex()}"
        comments = "".join(re.findall(r"(?m)^[ \t]*#.*\n", entries[at].as_string()))
        entries[at] = tomlkit.table().add(mark, 0)
        before, _, after = self.text.partition(f"{mark} = 0\n")
        self._document = tomlkit.parse(before[: before.rindex("[[")] + comments + after.lstrip("\n"))

    @property
    def text(self) -> str:
        return tomlkit.dumps(self._document)


@contextmanager
def editing_feeds(path: Path) -> Iterator[FeedList]:
    """The file is replaced in one step, and only by valid settings, so a running newsift never sees half."""
    with editing(path, ConfigError):
        original = read_text(path) if path.exists() else ""
        settings_in(original, path)
        plain = original.replace("\r\n", "\n")
        feed_list = FeedList(plain + "\n" if plain and not plain.endswith("\n") else plain)
        before = list(feed_list.feeds)
        yield feed_list
        if feed_list.feeds != before:
            text = feed_list.text or "\n"  # a running newsift takes an empty file for an accident
            if FeedList(text).feeds != feed_list.feeds:
                raise ConfigError(f"{path}: cannot edit the feeds in this layout; edit the file by hand")
            settings_in(text, path)
            text = text.replace("\n", "\r\n") if "\r\n" in original else text
            replace_file(path, text.encode(), 0o600)  # it may come to hold passwords
