"""The Kafka pipeline beside `newsift filter`, its delay, its memory under a backlog, and a restore."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from newsift.fields import article_from_fields
from newsift.store.changes import Delivered, Fingerprint, Revision
from newsift.stream.kafka import clients, topics
from newsift.stream.kafka.wire import changelog_record
from tests.kafka.broker import Broker
from tests.kafka.deployment import Deployment, wait_until
from tests.support import NEWSIFT, corpus

RATE = 20
PATIENCE = 3600


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def throughput(kafka, wire, options):
    """Both are timed from the start of their processes, on one channel, with no state folder."""
    articles = wire[: options.articles]
    file = kafka.folder / "articles.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in articles))
    began, used = time.time(), sum(os.times()[2:4])
    subprocess.run([*NEWSIFT, "filter", file], stdout=subprocess.DEVNULL, check=True)
    embedded, cpu = len(articles) / (time.time() - began), {"filter": sum(os.times()[2:4]) - used}
    kafka.send(*articles)
    began, used = time.time(), cpu_seconds(options.broker)
    workers = {name: kafka.start(name) for name in ("novelty", "relevance")}
    # Asking takes CPU from the workers, so it is done seldom, and the broker's stamp tells when they ended.
    wait_until(kafka.drained, PATIENCE, pause=1)
    cpu |= {name: cpu_seconds(worker) for name, worker in workers.items()}
    cpu["broker"] = cpu_seconds(options.broker) - used
    piped = len(articles) / (max(each.timestamp for each in kafka.records(topics.VERDICTS)) / 1000 - began)
    print(f"filter: {embedded:.0f} articles/s; Kafka: {piped:.0f} articles/s; ratio {piped / embedded:.2f}")
    print("CPU seconds:", ", ".join(f"{name} {seconds:.1f}" for name, seconds in cpu.items()))


def warm_up(kafka, wire):
    kafka.send(*wire[-100:])
    kafka.start("relevance")
    kafka.start("novelty")
    kafka.drain(PATIENCE)


def delay(kafka, wire, options):
    """From just before `send` until a read_committed subscriber has the verdict, once workers are warm."""
    articles = wire[: RATE * options.seconds]
    warm_up(kafka, wire)
    sent, delays = {}, []

    def produce():
        began = time.monotonic()
        for number, article in enumerate(articles):
            time.sleep(max(began + number / RATE - time.monotonic(), 0))
            sent[article["id"]] = time.monotonic()
            kafka.producer.send(kafka.prefix + topics.ARTICLES, json.dumps(article).encode())
        kafka.producer.flush()
        kafka.drain(PATIENCE)

    with clients.consumer(kafka.settings.kafka) as subscriber, ThreadPoolExecutor(1) as pool:
        subscriber.assign(kafka.cluster().partitions(topics.NOVEL))
        producing = pool.submit(produce)
        while (polled := subscriber.poll(1000)) or not producing.done():
            ids = [json.loads(each.value)["article"]["id"] for records in polled.values() for each in records]
            delays += [time.monotonic() - sent[each] for each in ids if each in sent]
        producing.result()
    median, p99, most = np.percentile(delays, [50, 99, 100])
    print(f"delay of {len(delays)} at {RATE}/s: median {median:.3f} s, p99 {p99:.3f} s, max {most:.3f} s")


def backlog(kafka, wire, options):
    """One article over and over, so that the channel's own memory stays the same size."""
    for count in (options.articles, 10 * options.articles):
        for _ in range(count // 1000):
            kafka.send(*[wire[0]] * 1000)
        peaks = {}
        for name, topic in (("relevance", topics.ARTICLES), ("novelty", topics.SCORED)):
            worker = kafka.start(name)
            wait_until(lambda stage=(name, topic): not kafka.lag(*stage), PATIENCE)
            status = Path(f"/proc/{worker.pid}/status").read_text()
            peaks[name] = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) // 1024
            worker.stop()
            assert len(worker.events("partitions assigned")) == 1, worker.log.read_text()
        print(f"backlog of {count}: peak MB {peaks}")


def restore(kafka, wire, options):
    """The changelog of one channel that has delivered the wire's articles over and over."""
    now, cluster = time.time(), kafka.cluster()
    for number, fields in enumerate(islice(cycle(wire), options.restored)):
        name = f"{number:020}"
        article = article_from_fields(fields | {"id": name, "title": f"{fields.get('title', '')} {number}"})
        for change in (
            Revision("default", name, article.digest(), 0, name, now),
            Fingerprint("default", article.digest(), name, name, name, now),
            Delivered("default", name, article, name, now),
        ):
            cluster.send(kafka.producer, changelog_record(change, cluster))
    kafka.producer.flush()
    for number, source in enumerate(("the changelog alone", "its state folder"), 1):
        began = time.monotonic()
        worker = kafka.start("novelty", "--state", kafka.folder / "state")
        kafka.send({"title": f"Probe {number}"})
        relevance = kafka.start("relevance")
        wait_until(lambda number=number: len(kafka.records(topics.VERDICTS)) == number, PATIENCE, pause=0.5)
        seconds = time.monotonic() - began
        replayed = worker.events("memory restored")[-1]["records"]
        print(f"{options.restored} articles from {source}: {replayed} records, judging after {seconds:.1f} s")
        worker.stop()
        relevance.stop()


PARTS = {part.__name__: part for part in (throughput, delay, backlog, restore)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--restored", type=int, default=100_000)
    parser.add_argument("--corpus", default="reuters21578")
    options = parser.parse_args()
    wire = corpus(Path(os.environ.get("NEWSIFT_DATA", "../shared/data")), options.corpus)
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder) / "broker") as broker:
        options.broker = broker
        # A broker in service has long since loaded its code and made its own topics.
        with Deployment(broker.address, Path(folder)) as kafka:
            warm_up(kafka.init(), wire)
        for name in options.only or PARTS:
            with Deployment(broker.address, Path(folder), partitions=8, session_timeout=30) as kafka:
                PARTS[name](kafka.init(), wire, options)


if __name__ == "__main__":
    main()
