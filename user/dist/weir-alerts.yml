# Alert rules for Prometheus. WeirDown expects the scrape job to be called "weir".
groups:
  - name: weir
    rules:
      - alert: WeirDown
        expr: up{job="weir"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: weir run on {{ $labels.instance }} does not answer, so no new flood may be limited.
      - alert: WeirNotAttached
        expr: weir_attached == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: weir is not watching {{ $labels.interface }} on {{ $labels.instance }}; its log says why.
      - alert: WeirLimiting
        expr: weir_auto_rules > 0 and weir_enforcing == 1
        for: 2m
        labels: {severity: info}
        annotations:
          summary: weir on {{ $labels.instance }} is limiting {{ $value }} keys; see weir rules.
      - alert: WeirFloodNotEnforced
        expr: weir_auto_rules > 0 and weir_enforcing == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} keys are over their limit on {{ $labels.instance }}, and weir only observes."
      - alert: WeirAutoRulesNearlyFull
        expr: weir_auto_rules / weir_auto_rules_capacity > 0.9
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: weir on {{ $labels.instance }} is near its cap; raise max-rules, or limit by net or port.
      - alert: WeirReloadFailed
        expr: weir_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: weir on {{ $labels.instance }} refused its configuration, and may not start with it.
      - alert: WeirRulesNotSaved
        expr: weir_state_last_save_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: weir on {{ $labels.instance }} cannot save its rules, and a reboot would lose changes.
      - alert: WeirHookFailing
        expr: sum without (result) (increase(weir_hooks_total{result!="ok"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The hook of weir on {{ $labels.instance }} fails, times out or misses events.
      - alert: WeirDecisionsLate
        expr: >-
          rate(weir_tick_interval_seconds_bucket{le="0.25"}[5m])
          / ignoring (le) rate(weir_tick_interval_seconds_count[5m]) < 0.99
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: weir run on {{ $labels.instance }} is short of CPU, and limits floods late.
