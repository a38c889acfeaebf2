global:
  scrape_interval: 15s
  evaluation_interval: 30s

rule_files: [alerts.yml]

scrape_configs:
  # The alerts and dashboards expect this job name.
  - job_name: newsift
    authorization:
      credentials_file: /run/secrets/newsift_token
    # Compose gives a service one address for each of its containers.
    dns_sd_configs:
      - names: [crawl, relevance, novelty, serve]
        type: A
        port: 8377
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: role
