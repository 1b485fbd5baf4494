# docs/monitoring.md says what to do about each. A share counts only once it rests on enough events.
groups:
  - name: services
    rules:
      - alert: DxlensServiceMissing
        # A replica that is gone leaves DNS too, and with it the series `up`.
        expr: |
          absent(dxlens_model_info{service="gateway"})
            or absent(dxlens_model_info{service="featurizer"})
            or absent(dxlens_model_info{service="pdd"})
            or absent(dxlens_model_info{service="multirescnn"})
            or absent(dxlens_model_info{service="explainer"})
            or absent(dxlens_model_info{service="worker"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No {{ $labels.service }} replica answers."}

      - alert: DxlensReplicaDown
        expr: up{job="dxlens"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.role }} at {{ $labels.instance }} cannot be scraped."}

      - alert: DxlensCallsFailing
        expr: |
          sum by (call) (rate(dxlens_calls_total{service="gateway",
            outcome=~"internal|setup|bad_bundle|unavailable|deadline_exceeded"}[5m]))
          / sum by (call) (rate(dxlens_calls_total{service="gateway"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of {{ $labels.call }} calls fail."}

      - alert: DxlensOverloaded
        expr: |
          sum by (call) (rate(dxlens_calls_total{service="gateway", outcome="overloaded"}[5m]))
          / sum by (call) (rate(dxlens_calls_total{service="gateway"}[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of {{ $labels.call }} calls get 429."}

      - alert: DxlensSlowPredictions
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(dxlens_call_seconds_bucket{service="gateway", call="Predict"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The p99 of predictions is {{ $value | humanizeDuration }}."}

      - alert: DxlensProcessesDying
        expr: sum by (service) (increase(dxlens_restarts_total[15m])) > 2
        labels: {severity: warning}
        annotations: {summary: "Processes of the {{ $labels.service }} keep dying."}

      - alert: DxlensMixedModels
        expr: count(count by (model_version) (dxlens_model_info)) > 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} model versions are running."}

      - alert: DxlensDemoModel
        expr: count(dxlens_model_info{demo="true"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The demo model is being served. It is not for clinical use."}

  - name: explanations
    rules:
      - alert: DxlensJobStoreDown
        expr: min(dxlens_job_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "An explainer cannot use the job store."}

      - alert: DxlensJobQueueNearlyFull
        expr: max(dxlens_job_queue_depth / dxlens_job_queue_capacity) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The job queue is {{ $value | humanizePercentage }} full."}

      - alert: DxlensJobsWaiting
        expr: max(dxlens_job_oldest_age_seconds) > 120
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A job has been unfinished for {{ $value | humanizeDuration }}."}

      - alert: DxlensJobsFailing
        expr: sum(increase(dxlens_jobs_total{state="failed"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "An explanation job has failed in the last 15 minutes."}

      - alert: DxlensUnfaithfulExplanations
        expr: |
          sum(increase(dxlens_most_faithful_total{method="none"}[6h]))
          / (sum(increase(dxlens_most_faithful_total[6h])) > 50) > 0.25
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "No method beats chance in {{ $value | humanizePercentage }} of jobs."}

  - name: model-quality
    rules:
      - alert: DxlensFeatureDrift
        expr: max by (model_version) (dxlens_feature_drift) > 0.15
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Notes differ from those that trained {{ $labels.model_version }}."}

      - alert: DxlensNotesWithoutSuggestions
        expr: |
          sum(increase(dxlens_notes_total{result="nothing"}[1h]))
          / (sum(increase(dxlens_notes_total[1h])) > 100) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of notes get no suggestion."}

      - alert: DxlensModelsDisagree
        expr: |
          sum(increase(dxlens_model_votes_total{by=~"pdd|multirescnn"}[1h]))
          / (sum(increase(dxlens_model_votes_total[1h])) > 100) > 0.4
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of codes convince one model only."}

      - alert: DxlensCodeOverridden
        expr: |
          sum by (code) (increase(dxlens_feedback_total{outcome="overridden"}[1d]))
          / (sum by (code) (increase(dxlens_feedback_total[1d])) > 20) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Clinicians override most cards for {{ $labels.code }}."}
