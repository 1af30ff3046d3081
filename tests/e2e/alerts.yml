# For `promtool test rules`: a healthy host raises nothing, and each fault raises its own alert.
rule_files: [../../user/dist/weir-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="weir",instance="healthy"}', values: 1x15}
      - {series: 'weir_attached{instance="healthy",interface="eth0"}', values: 1x15}
      - {series: 'weir_auto_rules{instance="healthy"}', values: 0x15}
      - {series: 'weir_auto_rules_capacity{instance="healthy"}', values: 100x15}
      - {series: 'weir_enforcing{instance="healthy"}', values: 1x15}
      - {series: 'weir_config_last_reload_successful{instance="healthy"}', values: 1x15}
      - {series: 'weir_state_last_save_successful{instance="healthy"}', values: 1x15}
      - {series: 'weir_hooks_total{instance="healthy",result="ok"}', values: 0+5x15}
      - {series: 'weir_hooks_total{instance="healthy",result="failed"}', values: 3x15}
      - {series: 'weir_tick_interval_seconds_bucket{instance="healthy",le="0.25"}', values: 0+2400x15}
      - {series: 'weir_tick_interval_seconds_count{instance="healthy"}', values: 0+2400x15}
      - {series: 'up{job="weir",instance="down"}', values: 0x15}
      - {series: 'weir_attached{instance="detached",interface="eth0"}', values: 0x15}
      - {series: 'weir_auto_rules{instance="observing"}', values: 2x15}
      - {series: 'weir_enforcing{instance="observing"}', values: 0x15}
      - {series: 'weir_auto_rules{instance="full"}', values: 95x15}
      - {series: 'weir_auto_rules_capacity{instance="full"}', values: 100x15}
      - {series: 'weir_enforcing{instance="full"}', values: 1x15}
      - {series: 'weir_config_last_reload_successful{instance="refused"}', values: 0x15}
      - {series: 'weir_state_last_save_successful{instance="unsaved"}', values: 0x15}
      - {series: 'weir_hooks_total{instance="hooked",result="timeout"}', values: 0+1x15}
      - {series: 'weir_tick_interval_seconds_bucket{instance="starved",le="0.25"}', values: 0+900x15}
      - {series: 'weir_tick_interval_seconds_count{instance="starved"}', values: 0+1000x15}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="WeirDown",instance="down"}', value: 1}
          - {labels: '{alertname="WeirNotAttached",instance="detached"}', value: 1}
          - {labels: '{alertname="WeirFloodNotEnforced",instance="observing"}', value: 1}
          - {labels: '{alertname="WeirLimiting",instance="full"}', value: 1}
          - {labels: '{alertname="WeirAutoRulesNearlyFull",instance="full"}', value: 1}
          - {labels: '{alertname="WeirReloadFailed",instance="refused"}', value: 1}
          - {labels: '{alertname="WeirRulesNotSaved",instance="unsaved"}', value: 1}
          - {labels: '{alertname="WeirHookFailing",instance="hooked"}', value: 1}
          - {labels: '{alertname="WeirDecisionsLate",instance="starved"}', value: 1}
