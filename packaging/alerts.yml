# Prometheus alert rules for sjpd --listen, scraped under the job name "sjpd".
groups:
  - name: sjp
    rules:
      - alert: SjpDown
        expr: up{job="sjpd"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "sjpd is down, so nobody releases its pins. Start it, or run sjpctl undo."
      - alert: SjpStale
        expr: avg_over_time(sjp_stale[10m]) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The table is stale, so jobs go by the site's own rule. Run sjpctl status."
      - alert: SjpProblem
        expr: sjp_problem{part!="polling"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "sjpd has a problem with its {{ $labels.part }}. Run sjpctl doctor."
      - alert: SjpHookCannotPlace
        expr: increase(sjp_placements_total{outcome=~"no table|error"}[15m]) > 5
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "The hook declines jobs with '{{ $labels.outcome }}'. Run sjpctl doctor."
      - alert: SjpUpdatesFail
        expr: sum without (kind, outcome) (increase(sjp_changes_total{outcome=~"failed|unknown"}[30m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "Updates of pending jobs fail. Run sjpctl log."
      - alert: SjpCapsStayRaised
        expr: sjp_raised_caps > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "A QOS's CPU caps have stayed raised for far longer than a pulse. Run sjpctl undo."
      - alert: SjpActorRestarted
        expr: increase(sjp_actor_restarts_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "sjpd's {{ $labels.actor }} failed and was restarted. Run sjpctl log."
      - alert: SjpCpusStranded
        expr: sjp_stranded_cpus / sjp_capacity_cpus > 0.2 and sjp_waiting_jobs > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "A fifth of the CPUs are stranded while jobs wait. Run sjpsim advise."
