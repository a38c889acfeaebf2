"""Writes the dashboards beside this file. Run as `python deploy/grafana/generate.py [FOLDER]`."""

import sys
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import bargauge, common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

SOURCE = models.DataSourceRef(type_val="prometheus", uid="${datasource}")
CHANNEL = 'channel=~"$channel"'
JUDGED = f'newsift_articles_total{{{CHANNEL}, kind!="seen"}}'
DELIVERED = f'newsift_articles_total{{{CHANNEL}, kind=~"new|update"}}'
HELD = f'newsift_articles_total{{{CHANNEL}, kind=~"redundant|duplicate|off_topic"}}'
WINDOWS, WINDOW = ("5m", "30m", "3h", "12h", "1d"), "3h"
"""Feeds are polled about hourly, so a rate over a few minutes is mostly gaps."""


def rate(series: str, by: str = "") -> str:
    return f"sum by ({by}) (rate({series}[$window]))"


def total(series: str, by: str = "") -> str:
    return f"sum by ({by}) (increase({series}[$__range]))"


def quantile(share: float, histogram: str, by: str = "") -> str:
    return f"histogram_quantile({share}, {rate(f'{histogram}_bucket', f'le, {by}' if by else 'le')})"


def panel(builder: Any, title: str, unit: str, span: int, height: int) -> Any:
    return builder.title(title).unit(unit).span(span).height(height).datasource(SOURCE).min(0)


def latest() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"])


def one_colour() -> dashboard.FieldColor:
    return dashboard.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color("blue")


def figure(title: str, expression: str, unit: str = "short") -> Any:
    query = prometheus.Dataquery().ref_id("A").expr(expression).instant()
    built = panel(stat.Panel(), title, unit, 6, 4).with_target(query)
    return built.decimals(0).reduce_options(latest()).color_scheme(one_colour())


def lines(title: str, unit: str, queries: dict[str, str], *, stacked: bool = False) -> Any:
    """`queries` maps a legend to its expression."""
    built = panel(timeseries.Panel(), title, unit, 12, 8)
    built.legend(common.VizLegendOptions().show_legend(True).placement(styles.LegendPlacement.BOTTOM))
    for name, (legend, expression) in zip("ABCD", queries.items(), strict=False):
        built.with_target(prometheus.Dataquery().ref_id(name).expr(expression).legend_format(legend).range())
    if stacked:
        built.fill_opacity(40).stacking(common.StackingConfig().mode(styles.StackingMode.NORMAL))
    return built


def bars(title: str, legend: str, expression: str, *, buckets: bool = False) -> Any:
    query = prometheus.Dataquery().ref_id("A").expr(expression).legend_format(legend).instant()
    if buckets:
        query.format(PromQueryFormat.HEATMAP)  # turns cumulative buckets into counts
    built = panel(bargauge.Panel(), title, "short", 8, 8).with_target(query)
    built.orientation(styles.VizOrientation.HORIZONTAL).display_mode(styles.BarGaugeDisplayMode.BASIC)
    return built.decimals(0).reduce_options(latest()).color_scheme(one_colour())


def board(name: str, since: str, panels: list[Any]) -> dashboard.Dashboard:
    built = dashboard.Dashboard(f"newsift: {name}").uid(f"newsift-{name}").tags(["newsift"])
    built.time(f"now-{since}", "now").refresh("1m").tooltip(models.DashboardCursorSync.CROSSHAIR)
    built.link(dashboard.DashboardLink("newsift").type(models.DashboardLinkType.DASHBOARDS).tags(["newsift"]))
    built.with_variable(
        dashboard.DatasourceVariable("datasource").id("datasource").label("Data source").type("prometheus")
    )
    window = (
        dashboard.IntervalVariable("window").id("window").label("Averaged over").values(",".join(WINDOWS))
    )
    window.options([models.VariableOption(each == WINDOW, each, each) for each in WINDOWS])
    built.with_variable(window.current(models.VariableOption(True, WINDOW, WINDOW)))
    for number, each in enumerate(panels, 1):
        built.with_panel(each.id(number))
    return built


def news() -> dashboard.Dashboard:
    channel = dashboard.QueryVariable("channel").id("channel").label("Channel").datasource(SOURCE)
    channel.query("label_values(newsift_articles_total, channel)").multi(True).include_all(True).all_value(
        ".*"
    )
    channel.refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
    channel.current(models.VariableOption(text="All", value="$__all"))
    levels = f"newsift_relevance_levels_total{{{CHANNEL}}}"
    panels = [
        figure("Came in", total(JUDGED)),
        figure("New or updated", total(DELIVERED)),
        figure("Held back", total(HELD)),
        figure("Reading saved", f"{total(HELD)} / {total(JUDGED)}", "percentunit"),
        lines(
            "Articles an hour, by kind", "short", {"{{kind}}": f"3600 * {rate(JUDGED, 'kind')}"}, stacked=True
        ),
        lines(
            "Share held back, by channel",
            "percentunit",
            {"{{channel}}": f"{rate(HELD, 'channel')} / {rate(JUDGED, 'channel')}"},
        ),
        lines("Came in an hour, by channel", "short", {"{{channel}}": f"3600 * {rate(JUDGED, 'channel')}"}),
        lines(
            "Delivered an hour, by channel", "short", {"{{channel}}": f"3600 * {rate(DELIVERED, 'channel')}"}
        ),
        bars("Held back, by channel", "{{channel}}", total(HELD, "channel")),
        bars("Topic levels", "level {{level}}", total(levels, "level")),
        bars("Novelty, in all channels", "{{le}}", total("newsift_novelty_score_bucket", "le"), buckets=True),
    ]
    return board("news", "24h", panels).with_variable(channel)


def operations() -> dashboard.Dashboard:
    delay, stages = "newsift_delivery_delay_seconds", "newsift_stage_duration_seconds"
    hits, lookups = rate('newsift_cache_lookups_total{result="hit"}'), rate("newsift_cache_lookups_total")
    panels = [
        figure("Processes up", 'sum(up{job="newsift"})'),
        figure("Oldest heartbeat", "max(time() - newsift_heartbeat_timestamp_seconds)", "s"),
        figure("Feeds failing", 'sum(newsift_feeds{state="failing"})'),
        figure("Dead letters", total("newsift_dead_letters_total")),
        lines(
            "Articles judged a second", "short", {"{{instance}}": rate("newsift_articles_total", "instance")}
        ),
        lines("Records waiting", "short", {"{{topic}}": "sum by (topic) (newsift_consumer_lag_records)"}),
        lines(
            "From arrival to delivery", "s", {"median": quantile(0.5, delay), "p99": quantile(0.99, delay)}
        ),
        lines("Time for a batch, p95", "s", {"{{stage}}": quantile(0.95, stages, "stage")}),
        lines("Seconds spent a second, by stage", "short", {"{{stage}}": rate(f"{stages}_sum", "stage")}),
        lines("Text cache hits", "percentunit", {"hits": f"{hits} / {lookups}"}),
        lines("Articles in memory", "short", {"{{channel}}": "sum by (channel) (newsift_memory_articles)"}),
        lines("Resident memory", "bytes", {"{{instance}}": "newsift_process_resident_memory_bytes"}),
        lines(
            "Feed polls a minute",
            "short",
            {"{{result}}": f"60 * {rate('newsift_feed_fetches_total', 'result')}"},
        ),
        lines(
            "Failures a minute",
            "short",
            {
                "dead letters": "60 * " + rate("newsift_dead_letters_total"),
                "records lost": "60 * " + rate("newsift_lost_records_total"),
                "aborted transactions": "60 * " + rate("newsift_aborted_transactions_total"),
                "webhook errors": "60 * " + rate('newsift_webhook_posts_total{result="error"}'),
            },
        ),
    ]
    return board("operations", "24h", panels)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "dashboards"
    for make in (news, operations):
        text = JSONEncoder(sort_keys=True, indent=2).encode(make().build())
        (folder / f"{make.__name__}.json").write_text(text + "\n")
