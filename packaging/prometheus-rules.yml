# Example alert rules for Prometheus; docs/monitoring.md says how to use them. Fit the numbers to your site.
groups:
  - name: ai_gateway
    rules:
      - alert: AiGatewayDown
        expr: up{job="ai_gateway"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The gateway gives no metrics. It or its database is down, or the auditor's login is refused.
      - alert: AiGatewayDatabaseDown
        expr: ai_gateway_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No {{ $labels.server }} answers.
      - alert: AiGatewayJournalUnwritable
        expr: ai_gateway_journal_writable == 0 or ai_gateway_standby_journal_writable == 0
        labels: { severity: critical }
        annotations:
          summary: The journal cannot be written, so calls are refused. Run ai_gateway.checkup().
      - alert: AiGatewayJournalStalled
        expr: ai_gateway_journal_oldest_seconds > 60 or ai_gateway_standby_journal_oldest_seconds > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Calls are not reaching the audit's chain. Run ai_gateway.checkup().
      - alert: AiGatewayStandbyBehind
        expr: ai_gateway_standby_lag_seconds > 15
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The standby is behind, and stops answering at ai_gateway.max_standby_lag.
      - alert: AiGatewayRefusals
        expr: increase(ai_gateway_calls_total{outcome="refused"}[10m]) > 50
        labels: { severity: warning }
        annotations:
          summary: Many calls of {{ $labels.agent }} are refused. See the view ai_gateway.audit_refusals.
      - alert: AiGatewayErrors
        expr: >
          sum without (outcome) (increase(ai_gateway_calls_total{outcome="error"}[15m]))
          > 10 + sum without (outcome) (increase(ai_gateway_calls_total{outcome="success"}[15m]))
        labels: { severity: warning }
        annotations:
          summary: Most calls of {{ $labels.agent }} fail.
      - alert: AiGatewayVolume
        expr: >
          increase(ai_gateway_rows_total[1h]) > 50000
          unless increase(ai_gateway_rows_total[1h]) < 2 * increase(ai_gateway_rows_total[1d] offset 2h)
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.agent }} has read twice as many rows in an hour as in the day before.'
      - alert: AiGatewaySlow
        expr: histogram_quantile(0.95, rate(ai_gateway_call_duration_seconds_bucket[10m])) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One call in twenty takes seconds. See the view ai_gateway.audit_slowest.
      - alert: AiGatewayPoolExhausted
        expr: increase(ai_gateway_pool_turned_away_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Requests got no connection. Look for slow calls, or raise --pool-size.
      - alert: AiGatewayExpiry
        expr: ai_gateway_expiry_seconds{of="agent"} > 0 < 3 * 86400
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.agent }} expires within three days. Renew it with ai_gateway.alter_agent().'
