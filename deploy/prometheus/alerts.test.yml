# Run with: promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a role is down when its last process fails or vanishes, and not before
    interval: 1m
    input_series:
      - {series: 'up{job="newsift", role="novelty", instance="a"}', values: 1x10 stale}
      - {series: 'up{job="newsift", role="crawl", instance="b"}', values: 1x10 0x20}
      - {series: 'up{job="newsift", role="crawl", instance="c"}', values: 1x31}
      - {series: 'up{job="newsift", instance="embedded"}', values: 1x10 0x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: NewsiftDown}
      - eval_time: 20m
        alertname: NewsiftDown
        exp_alerts:
          - exp_labels: {severity: critical, role: novelty}
            exp_annotations: {summary: No newsift process answers for novelty.}
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No newsift process answers.}

  - name: a process whose heartbeat stops is stalled
    interval: 1m
    input_series:
      - {series: 'newsift_heartbeat_timestamp_seconds{instance="stuck"}', values: 0+60x10 600x20}
      - {series: 'newsift_heartbeat_timestamp_seconds{instance="well"}', values: 0+60x31}
    alert_rule_test:
      - {eval_time: 14m, alertname: NewsiftStalled}
      - eval_time: 20m
        alertname: NewsiftStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck}
            exp_annotations: {summary: stuck has made no progress for over 5 minutes.}

  - name: lag alerts when large and growing, not when shrinking or small
    interval: 1m
    input_series:
      - {series: 'newsift_consumer_lag_records{topic="scored-articles", instance="a"}', values: 0+100x40}
      - {series: 'newsift_consumer_lag_records{topic="scored-articles", instance="b"}', values: 0+100x40}
      - {series: 'newsift_consumer_lag_records{topic="articles"}', values: 90000-500x40}
      - {series: 'newsift_consumer_lag_records{topic="verdicts"}', values: 0+5x40}
    alert_rule_test:
      - {eval_time: 15m, alertname: NewsiftLagGrowing}
      - eval_time: 30m
        alertname: NewsiftLagGrowing
        exp_alerts:
          - exp_labels: {severity: warning, topic: scored-articles}
            exp_annotations: {summary: The backlog of scored-articles has been growing for 15 minutes.}

  - name: a few failing feeds are normal, and many are not
    interval: 1m
    input_series:
      - {series: 'newsift_feeds{state="ok"}', values: 95x40 60x40}
      - {series: 'newsift_feeds{state="failing"}', values: 5x40 40x40}
    alert_rule_test:
      - {eval_time: 40m, alertname: NewsiftFeedsFailing}
      - eval_time: 75m
        alertname: NewsiftFeedsFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: 40% of feeds are failing. The page /feeds says why.}

  - name: a channel that stops delivering alerts, unlike a narrow, an idle or a healthy one
    interval: 1m
    input_series:
      - {series: 'newsift_articles_total{channel="broken", kind="new"}', values: 0+2x120 240x90}
      - {series: 'newsift_articles_total{channel="broken", kind="redundant"}', values: 0+2x120 240+4x90}
      - {series: 'newsift_articles_total{channel="narrow", kind="new"}', values: 0x60 1x150}
      - {series: 'newsift_articles_total{channel="narrow", kind="off_topic"}', values: 0+50x211}
      - {series: 'newsift_articles_total{channel="idle", kind="new"}', values: 0+2x120 240x90}
      - {series: 'newsift_articles_total{channel="idle", kind="seen"}', values: 0+9x211}
      - {series: 'newsift_articles_total{channel="well", kind="new"}', values: 0+2x211}
    alert_rule_test:
      - {eval_time: 150m, alertname: NewsiftChannelHoldsEverything}
      - eval_time: 200m
        alertname: NewsiftChannelHoldsEverything
        exp_alerts:
          - exp_labels: {severity: warning, channel: broken}
            exp_annotations: {summary: Channel broken has held back every article for an hour.}

  - name: one dead letter alerts for a while, even before the first scrape
    interval: 1m
    input_series:
      - {series: 'newsift_dead_letters_total{instance="a"}', values: 0x20 1x60}
      - {series: 'newsift_dead_letters_total{instance="b"}', values: _x60 3x20}
    alert_rule_test:
      - {eval_time: 18m, alertname: NewsiftDeadLetters}
      - eval_time: 25m
        alertname: NewsiftDeadLetters
        exp_alerts: &dead_letters
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Unreadable input was set aside in the last 15 minutes.}
      - {eval_time: 50m, alertname: NewsiftDeadLetters}
      - {eval_time: 65m, alertname: NewsiftDeadLetters, exp_alerts: *dead_letters}

  - name: records lost while a worker was away alert for a day, though it never reported zero
    interval: 4m
    input_series:
      - {series: 'newsift_lost_records_total{instance="well"}', values: 0x400}
      - {series: 'newsift_lost_records_total{instance="back"}', values: _x10 250x390}
    alert_rule_test:
      - {eval_time: 30m, alertname: NewsiftRecordsLost}
      - eval_time: 20h
        alertname: NewsiftRecordsLost
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Kafka deleted records before they were read. The log names the topic and offsets.
      - {eval_time: 26h, alertname: NewsiftRecordsLost}

  - name: a webhook alerts when it keeps failing, not for one failure
    interval: 1m
    input_series:
      - {series: 'newsift_webhook_posts_total{result="error"}', values: 0x5 1x44 1+1x60}
    alert_rule_test:
      - {eval_time: 45m, alertname: NewsiftWebhookFailing}
      - eval_time: 90m
        alertname: NewsiftWebhookFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A webhook has been failing for 30 minutes. The log names its channel.}

  - name: a notify address alerts when it keeps failing, and a refused message at once
    interval: 1m
    input_series:
      - {series: 'newsift_notifications_total{result="error"}', values: 0x5 1x44 1+1x60}
      - {series: newsift_messages_set_aside_total, values: 0x5 1x100}
    alert_rule_test:
      - {eval_time: 45m, alertname: NewsiftNotificationFailing}
      - eval_time: 100m
        alertname: NewsiftNotificationFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A notify address has been failing for 30 minutes. The Problems page names it.
      - {eval_time: 45m, alertname: NewsiftMessageSetAside}
      - eval_time: 10m
        alertname: NewsiftMessageSetAside
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A receiver refused a message for good. The Problems page names it.}
