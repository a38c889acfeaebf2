"""The commands and settings that the deployment files name, run for real and scraped by Prometheus.

Only addresses and paths are changed, to loopback and a temporary folder.
"""

import json
import math
import re
import subprocess
import sys
from contextlib import ExitStack
from itertools import count
from urllib.parse import urlencode

import pytest
import yaml

from tests.deploy.files import DEPLOY, ROLES, TOKEN, compose_services, dashboard_queries, systemd_service
from tests.support import NEWSIFT, free_port
from tests.web.running import publisher, running
from tests.web.site import eventually, get

BEARER = {"Authorization": f"Bearer {TOKEN}"}
GRAFANA_VARIABLES = {"$window": "1m", "$__range": "5m", "$channel": ".*"}


@pytest.fixture
def stack():
    with ExitStack() as entered:
        yield entered


@pytest.fixture
def wire(stack, tmp_path):
    """Also writes the settings: Compose's own, with a feed, a topic and a webhook that nothing answers."""
    server = stack.enter_context(publisher())
    (tmp_path / "etc/newsift").mkdir(parents=True)
    (tmp_path / "etc/newsift/newsift.toml").write_text(
        (DEPLOY / "config" / "newsift.toml").read_text()
        + '[channels.sea]\nkeywords = ["ferry", "harbour"]\n'
        + f'[web.webhooks]\nsea = "http://127.0.0.1:{free_port()}/"\n'
        + server.settings
    )
    return server


def start_prometheus(stack, program, folder, targets):
    config = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())
    (job,) = config["scrape_configs"]
    assert job.pop("dns_sd_configs") == [{"names": ROLES, "type": "A", "port": 8377}]
    job["static_configs"] = [
        {"targets": [at], "labels": {"__meta_dns_name": role}} for role, at in targets.items()
    ]
    job["authorization"]["credentials_file"] = "token"
    config["global"]["scrape_interval"] = "250ms"
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    (folder / "token").write_text(TOKEN)
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    listen = f"127.0.0.1:{free_port()}"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", f"--web.listen-address={listen}"]
    stack.enter_context(running([program("prometheus"), *options, "--log.level=warn"], cwd=folder))
    return f"http://{listen}"


def has_data(prometheus, expression):
    for variable, value in GRAFANA_VARIABLES.items():
        expression = expression.replace(variable, value)
    reply = get(f"{prometheus}/api/v1/query?{urlencode({'query': expression})}")
    assert reply.status == 200, reply.text
    return any(
        math.isfinite(float(series["value"][1])) for series in json.loads(reply.body)["data"]["result"]
    )


def check_monitoring(program, prometheus, wire, targets):
    eventually(lambda: get(f"{prometheus}/-/ready").status == 200)
    eventually(lambda: has_data(prometheus, f"sum(up) == {len(targets)}"), 120, pause=0.25)
    waiting, days = dashboard_queries(), count(1)

    def all_have_data():
        day = next(days)
        ferry = (f"Ferry {day} leaves harbour", f"The ferry left the harbour with {day * 7} passengers.")
        wire.items += [ferry, ferry, (f"Chess round {day}", "The champion drew with white.")]
        for name in [name for name, expression in waiting.items() if has_data(prometheus, expression)]:
            del waiting[name]
        return not waiting

    try:
        eventually(all_have_data, 150, pause=0.5)
    finally:
        assert not waiting

    # A rule's own test cannot tell if it names a metric that nothing exports.
    for metric in set(re.findall(r"newsift_\w+", (DEPLOY / "prometheus" / "alerts.yml").read_text())):
        assert has_data(prometheus, metric), metric
    for address in targets.values():
        exposed = get(f"http://{address}/metrics", BEARER).body
        subprocess.run([program("promtool"), "check", "metrics"], input=exposed, check=True)
        assert all(line.startswith((b"# ", b"newsift_")) for line in exposed.splitlines())


def test_the_systemd_command(program, stack, wire, tmp_path):
    listen = f"127.0.0.1:{free_port()}"
    arguments = [re.sub("^/", f"{tmp_path}/", part) for part in systemd_service()["ExecStart"].split()[1:]]
    environment = {"NEWSIFT_WEB__LISTEN": listen, "NEWSIFT_WEB__TOKEN": TOKEN}
    process = stack.enter_context(running([*NEWSIFT, *arguments], environment))
    check_monitoring(
        program, start_prometheus(stack, program, tmp_path, {"run": listen}), wire, {"run": listen}
    )
    assert (tmp_path / "var/lib/newsift/newsift.sqlite").exists()
    process.terminate()
    assert process.wait(60) == 0


def test_the_compose_commands(program, stack, wire, tmp_path, broker):
    services = compose_services(program)
    targets = {role: f"127.0.0.1:{free_port()}" for role in ROLES}
    prometheus = start_prometheus(stack, program, tmp_path, targets)
    state = re.search(r"NEWSIFT_STATE=(\S+)", (DEPLOY / "Dockerfile").read_text())[1]

    def start(role):
        environment = services[role]["environment"] | {
            "NEWSIFT_CONFIG": f"{tmp_path}{services[role]['environment']['NEWSIFT_CONFIG']}",
            "NEWSIFT_STATE": f"{tmp_path}/{role}{state}",
            "NEWSIFT_KAFKA__BROKERS": broker.address,
        }
        command = [targets[role] if part == "0.0.0.0:8377" else part for part in services[role]["command"]]
        return stack.enter_context(running([*NEWSIFT, *command], environment))

    assert start("init").wait(120) == 0
    for role in ROLES:
        start(role)
    check_monitoring(program, prometheus, wire, targets)
    eventually(lambda: "leaves harbour" in get(f"http://{targets['serve']}/channels/sea.atom", BEARER).text)
    eventually(lambda: get(f"http://{targets['serve']}/feeds", BEARER).texts("tbody .label") == ["working"])
    for role, address in targets.items():
        _, _, *check = services[role]["healthcheck"]["test"]
        subprocess.run(
            [sys.executable, *(part.replace("127.0.0.1:8377", address) for part in check)], check=True
        )
