"""What the deployment files say."""

import configparser
import json
import os
import subprocess
from pathlib import Path

import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"
TOKEN = "tide-table-lantern"
SECRETS = {"NEWSIFT_WEB__TOKEN": TOKEN, "GRAFANA_PASSWORD": "harbour-light"}
ROLES = ["crawl", "relevance", "novelty", "serve"]


def compose_config(program, *files, secrets=SECRETS):
    """Compose checks its files against its schema as it resolves them."""
    chosen = [part for file in files for part in ("-f", DEPLOY / file)]
    command = [program("docker-compose"), "--env-file", os.devnull, *chosen, "config", "--format", "json"]
    return subprocess.run(
        command, env={"PATH": os.environ["PATH"], **secrets}, capture_output=True, text=True
    )


def compose_services(program, *overlays):
    result = compose_config(program, "compose.yaml", *overlays)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def kubernetes_objects(program):
    built = subprocess.check_output([program("kustomize"), "build", DEPLOY / "kubernetes"])
    return list(yaml.safe_load_all(built))


def systemd_service():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(DEPLOY / "systemd" / "newsift.service")
    return unit["Service"]


def dashboard_queries():
    return {
        f"{file.stem}: {panel['title']}: {target['refId']}": target["expr"]
        for file in (DEPLOY / "grafana" / "dashboards").glob("*.json")
        for panel in json.loads(file.read_text())["panels"]
        for target in panel["targets"]
    }
