"""The deployment files pass every validator that needs no container engine, and agree with the program."""

import json
import re
import subprocess
import sys
import tomllib

import click
import kubernetes_validate
import pytest
import yaml

from newsift.cli import main
from newsift.config import Settings, load_settings
from tests.deploy.files import (
    DEPLOY,
    ROLES,
    SECRETS,
    compose_config,
    compose_services,
    dashboard_queries,
    kubernetes_objects,
    systemd_service,
)

VERSION = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]["version"]
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


def test_compose_publishes_only_on_loopback_and_names_what_exists(program):
    services = compose_services(program, "compose.gpu.yaml")
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {
        "127.0.0.1"
    }
    for service in services.values():
        for volume in service.get("volumes", []):
            assert volume["type"] != "bind" or (DEPLOY / volume["source"]).exists()
        if build := service.get("build"):
            assert f"FROM runtime AS {build['target']}\n" in DOCKERFILE
            assert service["image"].startswith(f"newsift:{VERSION}")
    assert services["novelty"]["environment"]["NEWSIFT_DEVICE"] == "cuda"


def test_compose_runs_the_kafka_that_the_tests_run():
    tested = re.search(
        r"kafka_2.13</artifactId>\s*<version>(.*)<", (DEPLOY / "local-kafka.pom.xml").read_text()
    )
    assert f"image: apache/kafka:{tested[1]}\n" in (DEPLOY / "compose.yaml").read_text()


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(program, missing):
    result = compose_config(program, "compose.yaml", secrets=SECRETS | {missing: ""})
    assert result.returncode and missing in result.stderr


def test_both_images_run_without_root_and_copy_what_the_builder_is_given():
    assert re.search(r"AS runtime\n(?:(?!FROM).*\n)*USER 10001", DOCKERFILE) and DOCKERFILE.count("USER") == 1
    copied = {name for line in re.findall(r"^COPY ([^-].*) \S+$", DOCKERFILE, re.M) for name in line.split()}
    assert copied == set(re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M))
    assert all((DEPLOY.parent / name).exists() for name in copied)


def test_kubernetes_manifests_fit_the_schema_and_run_what_compose_runs(program, tmp_path):
    objects, services = kubernetes_objects(program), compose_services(program)
    for each in objects:
        kubernetes_validate.validate(each, "1.33", strict=True)
    pods = {
        each["metadata"]["name"]: each["spec"]["template"]["spec"]
        for each in objects
        if "template" in each.get("spec", {})
    }
    for role in ["init", *ROLES]:
        pod = pods.pop(f"newsift-{role}")
        (container,) = pod["containers"]
        assert container["args"] == services[role]["command"] + ["--device", "cuda"] * (role == "novelty")
        assert container["image"] == f"newsift:{VERSION}" + "-gpu" * (role == "novelty")
        assert container["resources"]["limits"].get("nvidia.com/gpu", 0) == (role == "novelty")
        assert {mount["name"] for mount in container["volumeMounts"]} == {
            each["name"] for each in pod["volumes"]
        }
        assert pod["securityContext"]["runAsNonRoot"]
        assert role == "init" or container["livenessProbe"]["httpGet"]["path"] == "/healthz"
        kafka = main.get_command(click.Context(main), "kafka")
        kafka.get_command(click.Context(kafka), role).make_context(role, container["args"][2:])
    assert not pods

    (config,) = (each["data"]["newsift.toml"] for each in objects if each["kind"] == "ConfigMap")
    (tmp_path / "newsift.toml").write_text(config)
    assert load_settings(tmp_path / "newsift.toml").kafka.brokers == "kafka:9092"


def test_systemd_accepts_the_unit(program, tmp_path):
    installed = systemd_service()["ExecStart"].split()[0]
    unit = tmp_path / "newsift.service"
    unit.write_text((DEPLOY / "systemd" / unit.name).read_text().replace(installed, sys.executable))
    result = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0 and unit.name not in result.stderr, result.stderr


def test_promtool_passes_a_test_of_each_alert(program):
    folder = DEPLOY / "prometheus"
    subprocess.run(
        [program("promtool"), "check", "config", "--syntax-only", folder / "prometheus.yml"], check=True
    )
    subprocess.run([program("promtool"), "test", "rules", folder / "alerts.test.yml"], check=True)
    alerts = {
        rule["alert"] for rule in yaml.safe_load((folder / "alerts.yml").read_text())["groups"][0]["rules"]
    }
    tests = yaml.safe_load((folder / "alerts.test.yml").read_text())["tests"]
    tested = {(case["alertname"], "exp_alerts" in case) for test in tests for case in test["alert_rule_test"]}
    assert tested == {(alert, fires) for alert in alerts for fires in (True, False)}


def test_the_dashboards_rates_span_several_polls():
    spans = {span for query in dashboard_queries().values() for span in re.findall(r"\[(.*?)\]", query)}
    assert spans == {"$window", "$__range"}
    for file in (DEPLOY / "grafana" / "dashboards").iterdir():
        (window,) = (
            each for each in json.loads(file.read_text())["templating"]["list"] if each["name"] == "window"
        )
        assert int(window["current"]["value"].removesuffix("h")) * 60 > 2 * Settings().crawl.interval_minutes


def test_the_dashboards_are_what_the_generator_writes(tmp_path):
    subprocess.run([sys.executable, DEPLOY / "grafana" / "generate.py", tmp_path], check=True)
    written, kept = (
        {file.name: file.read_text() for file in folder.iterdir()}
        for folder in (tmp_path, DEPLOY / "grafana" / "dashboards")
    )
    assert written == kept
