groups:
  - name: newsift
    rules:
      # By role, because a worker that has gone leaves no target behind to be down.
      - alert: NewsiftDown
        expr: |
          group by (role) (max_over_time(up{job="newsift"}[1d]))
          unless group by (role) (up{job="newsift"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'No newsift process answers{{ with $labels.role }} for {{ . }}{{ end }}.'

      - alert: NewsiftStalled
        expr: time() - newsift_heartbeat_timestamp_seconds > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} has made no progress for over 5 minutes.'

      - alert: NewsiftLagGrowing
        expr: |
          sum by (topic) (newsift_consumer_lag_records) > 1000
          and deriv(sum by (topic) (newsift_consumer_lag_records)[10m:1m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The backlog of {{ $labels.topic }} has been growing for 15 minutes.'

      - alert: NewsiftFeedsFailing
        expr: sum(newsift_feeds{state="failing"}) / sum(newsift_feeds) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanizePercentage }} of feeds are failing. The page /feeds says why.'

      # A narrow topic holds back nearly everything as a rule, so the channel's own last day sets the bar:
      # nothing was delivered in an hour in which that day's share would have given ten articles.
      - alert: NewsiftChannelHoldsEverything
        expr: |
          sum by (channel) (increase(newsift_articles_total{kind=~"new|update"}[1h])) == 0
          and
            sum by (channel) (increase(newsift_articles_total{kind!="seen"}[1h]))
            * sum by (channel) (increase(newsift_articles_total{kind=~"new|update"}[1d] offset 1h))
            / sum by (channel) (increase(newsift_articles_total{kind!="seen"}[1d] offset 1h))
            >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Channel {{ $labels.channel }} has held back every article for an hour.'

      # The second half catches those set aside before a process's first scrape.
      - alert: NewsiftDeadLetters
        expr: |
          sum(
            increase(newsift_dead_letters_total[15m]) > 0
            or (newsift_dead_letters_total > 0 unless newsift_dead_letters_total offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: Unreadable input was set aside in the last 15 minutes.

      # For a day, because nothing mends it: somebody must send those articles again.
      - alert: NewsiftRecordsLost
        expr: |
          sum(
            increase(newsift_lost_records_total[1d]) > 0
            or (newsift_lost_records_total > 0 unless newsift_lost_records_total offset 1d)
          )
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted records before they were read. The log names the topic and offsets.

      - alert: NewsiftWebhookFailing
        expr: sum(increase(newsift_webhook_posts_total{result="error"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A webhook has been failing for 30 minutes. The log names its channel.

      - alert: NewsiftNotificationFailing
        expr: sum(increase(newsift_notifications_total{result="error"}[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A notify address has been failing for 30 minutes. The Problems page names it.

      - alert: NewsiftMessageSetAside
        expr: sum(increase(newsift_messages_set_aside_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A receiver refused a message for good. The Problems page names it.
