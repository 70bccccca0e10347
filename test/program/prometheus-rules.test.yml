# For "promtool test rules": no example rule fires while all is well, and each does on its trouble.
rule_files: [../../packaging/prometheus-rules.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="ai_gateway"}', values: 1x30 0x30 }
      - { series: 'ai_gateway_database_up{server="standby"}', values: 1x30 0x30 }
      - { series: ai_gateway_journal_writable, values: 1x30 0x30 }
      - { series: ai_gateway_standby_journal_oldest_seconds, values: 1x30 60+60x30 }
      - { series: ai_gateway_standby_lag_seconds, values: 0x30 20x30 }
      - { series: 'ai_gateway_calls_total{agent="a",outcome="refused"}', values: 0+1x30 40+10x30 }
      - { series: 'ai_gateway_calls_total{agent="a",outcome="error"}', values: 0+1x30 40+10x30 }
      - { series: 'ai_gateway_calls_total{agent="a",outcome="success"}', values: 0+5x60 }
      - { series: 'ai_gateway_rows_total{agent="a"}', values: 0+10x30 60300x30 }
      - { series: 'ai_gateway_call_duration_seconds_bucket{le="2.5"}', values: 0+5x30 150x30 }
      - { series: 'ai_gateway_call_duration_seconds_bucket{le="5"}', values: 0+5x60 }
      - { series: 'ai_gateway_call_duration_seconds_bucket{le="+Inf"}', values: 0+5x60 }
      - { series: ai_gateway_pool_turned_away_total, values: 0x30 1+1x30 }
      - { series: 'ai_gateway_expiry_seconds{agent="a",of="agent"}', values: 261060-60x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 59m
        exp_samples: [{ labels: '{}', value: 11 }]
