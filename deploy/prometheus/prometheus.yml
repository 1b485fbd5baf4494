global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: dxlens
    authorization:
      credentials_file: /run/secrets/dxlens-secret
    # In Compose and in Kubernetes alike, a role's name resolves to all of its replicas.
    dns_sd_configs:
      - names: [gateway, featurizer, pdd, multirescnn, explainer, worker]
        type: A
        port: 8080
        refresh_interval: 10s
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: role}
