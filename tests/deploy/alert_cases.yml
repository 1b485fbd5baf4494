# For `promtool test rules`. Each case lists every alert that fires, so it shows what does not, too.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy system, with callers' mistakes and a few of everything
    interval: 1m
    input_series:
      - &gateway {series: 'dxlens_model_info{service="gateway", model_version="a"}', values: 1x60}
      - &featurizer {series: 'dxlens_model_info{service="featurizer", model_version="a"}', values: 1x60}
      - &pdd {series: 'dxlens_model_info{service="pdd", model_version="a"}', values: 1x60}
      - &network {series: 'dxlens_model_info{service="multirescnn", model_version="a"}', values: 1x60}
      - &explainer {series: 'dxlens_model_info{service="explainer", model_version="a"}', values: 1x60}
      - &worker {series: 'dxlens_model_info{service="worker", model_version="a"}', values: 1x60}
      # A roll-out of 20 minutes, and a replica that is away for three.
      - {series: 'dxlens_model_info{service="pdd", model_version="b"}', values: _x25 1x20}
      - {series: 'up{job="dxlens", role="pdd"}', values: 1x42 0x2}
      - &ok {series: 'dxlens_calls_total{service="gateway", call="Predict", outcome="ok"}', values: 0+1000x60}
      - {series: 'dxlens_calls_total{service="gateway", call="Predict", outcome="invalid_input"}', values: 0+500x60}
      - {series: 'dxlens_calls_total{service="gateway", call="Predict", outcome="unavailable"}', values: 0+5x60}
      - {series: 'dxlens_calls_total{service="gateway", call="Predict", outcome="overloaded"}', values: 0+5x60}
      - {series: 'dxlens_call_seconds_bucket{service="gateway", call="Predict", le="0.25"}', values: 0+995x60}
      - &timed {series: 'dxlens_call_seconds_bucket{service="gateway", call="Predict", le="1.0"}', values: 0+1000x60}
      - &all {series: 'dxlens_call_seconds_bucket{service="gateway", call="Predict", le="+Inf"}', values: 0+1000x60}
      - {series: 'dxlens_restarts_total{service="pdd"}', values: 0x40 1x20}
      # Two explainers report the same half-full queue.
      - {series: 'dxlens_job_queue_depth{instance="1"}', values: 128x60}
      - {series: 'dxlens_job_queue_depth{instance="2"}', values: 128x60}
      - &capacity {series: 'dxlens_job_queue_capacity{instance="1"}', values: 256x60}
      - {series: 'dxlens_job_queue_capacity{instance="2"}', values: 256x60}
      - {series: dxlens_job_store_up, values: 1x60}
      - {series: dxlens_job_oldest_age_seconds, values: 30x60}
      - {series: 'dxlens_jobs_total{state="failed"}', values: 3x60}
      - {series: 'dxlens_most_faithful_total{method="none"}', values: 0+1x60}
      - &faithful {series: 'dxlens_most_faithful_total{method="gradient_shap"}', values: 0+9x60}
      - {series: 'dxlens_feature_drift{model_version="a"}', values: 0.05x60}
      - {series: 'dxlens_notes_total{result="nothing"}', values: 0+10x60}
      - &suggested {series: 'dxlens_notes_total{result="suggested"}', values: 0+90x60}
      - {series: 'dxlens_model_votes_total{by="pdd"}', values: 0+10x60}
      - &agreed {series: 'dxlens_model_votes_total{by="both"}', values: 0+90x60}
      - {series: 'dxlens_feedback_total{code="I10", outcome="overridden"}', values: 0+1x60}
      - &accepted {series: 'dxlens_feedback_total{code="I10", outcome="accepted"}', values: 0+4x60}
    promql_expr_test:
      - &firing
        expr: count by (alertname, service, role, call, code) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []

  - name: a quiet system, where a few bad cases are a large share
    interval: 1m
    input_series: [*gateway, *featurizer, *pdd, *network, *explainer, *worker,
      {series: 'dxlens_most_faithful_total{method="none"}', values: 0 5x60},
      {series: 'dxlens_notes_total{result="nothing"}', values: 0 5x60},
      {series: 'dxlens_model_votes_total{by="pdd"}', values: 0 5x60},
      {series: 'dxlens_feedback_total{code="I10", outcome="overridden"}', values: 0 5x60}]
    promql_expr_test: [*firing]

  - name: services in trouble
    interval: 1m
    input_series: [*gateway, *featurizer, *network, *explainer, *ok, *timed, *all,
      {series: 'dxlens_model_info{service="pdd", model_version="a"}', values: 1x40 stale},
      {series: 'dxlens_model_info{service="gateway", model_version="b", demo="true"}', values: 1x60},
      {series: 'up{job="dxlens", role="worker"}', values: 0x60},
      {series: 'dxlens_calls_total{service="gateway", call="Predict", outcome="unavailable"}', values: 0+20x60},
      {series: 'dxlens_calls_total{service="gateway", call="Predict", outcome="overloaded"}', values: 0+20x60},
      {series: 'dxlens_call_seconds_bucket{service="gateway", call="Predict", le="0.25"}', values: 0+900x60},
      {series: 'dxlens_restarts_total{service="pdd"}', values: 0x40 1 2 3x10}]
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {labels: '{alertname="DxlensServiceMissing", service="pdd"}', value: 1}
          - {labels: '{alertname="DxlensServiceMissing", service="worker"}', value: 1}
          - {labels: '{alertname="DxlensReplicaDown", role="worker"}', value: 1}
          - {labels: '{alertname="DxlensCallsFailing", call="Predict"}', value: 1}
          - {labels: '{alertname="DxlensOverloaded", call="Predict"}', value: 1}
          - {labels: '{alertname="DxlensSlowPredictions"}', value: 1}
          - {labels: '{alertname="DxlensProcessesDying", service="pdd"}', value: 1}
          - {labels: '{alertname="DxlensMixedModels"}', value: 1}
          - {labels: '{alertname="DxlensDemoModel"}', value: 1}
    alert_rule_test:
      - alertname: DxlensCallsFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: critical, call: Predict}
            exp_annotations: {summary: 1.923% of Predict calls fail.}

  - name: explanations in trouble
    interval: 1m
    input_series: [*gateway, *featurizer, *pdd, *network, *explainer, *worker, *capacity, *faithful,
      {series: 'dxlens_job_queue_depth{instance="1"}', values: 250x60},
      {series: dxlens_job_store_up, values: 1x40 0x20},
      {series: dxlens_job_oldest_age_seconds, values: 0+60x60},
      {series: 'dxlens_jobs_total{state="failed"}', values: 0x40 1x20},
      {series: 'dxlens_most_faithful_total{method="none"}', values: 0+9x60}]
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {labels: '{alertname="DxlensJobStoreDown"}', value: 1}
          - {labels: '{alertname="DxlensJobQueueNearlyFull"}', value: 1}
          - {labels: '{alertname="DxlensJobsWaiting"}', value: 1}
          - {labels: '{alertname="DxlensJobsFailing"}', value: 1}
          - {labels: '{alertname="DxlensUnfaithfulExplanations"}', value: 1}

  - name: a model that no longer fits its notes
    interval: 1m
    input_series: [*gateway, *featurizer, *pdd, *network, *explainer, *worker,
      *suggested, *agreed, *accepted,
      {series: 'dxlens_feature_drift{model_version="a"}', values: 0.2x60},
      {series: 'dxlens_notes_total{result="nothing"}', values: 0+200x60},
      {series: 'dxlens_model_votes_total{by="multirescnn"}', values: 0+90x60},
      {series: 'dxlens_feedback_total{code="R51.9", outcome="overridden"}', values: 0+4x60}]
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {labels: '{alertname="DxlensFeatureDrift"}', value: 1}
          - {labels: '{alertname="DxlensNotesWithoutSuggestions"}', value: 1}
          - {labels: '{alertname="DxlensModelsDisagree"}', value: 1}
          - {labels: '{alertname="DxlensCodeOverridden", code="R51.9"}', value: 1}
