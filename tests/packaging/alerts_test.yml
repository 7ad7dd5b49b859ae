rule_files: [../../packaging/alerts.yml]
tests:
  - name: a pulse is no alarm, but caps that stay raised are
    interval: 1m
    input_series:
      - {series: sjp_raised_caps, values: 1 0+0x9 1+0x30}
    alert_rule_test:
      - {alertname: SjpCapsStayRaised, eval_time: 20m}
      - alertname: SjpCapsStayRaised
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "A QOS's CPU caps have stayed raised for far longer than a pulse. Run sjpctl undo."
  - name: a controller's restart is no alarm, but its absence is
    interval: 1m
    input_series:
      - {series: sjp_stale, values: 0+0x10 1+0x1 0+0x10 1+0x30}
    alert_rule_test:
      - {alertname: SjpStale, eval_time: 20m}
      - alertname: SjpStale
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The table is stale, so jobs go by the site's own rule. Run sjpctl status."
