# For "promtool test rules". Its clock starts at 0, and each value lasts a minute.
rule_files: [alerts.yml]
tests:
  - name: one address fails after five minutes, and later ipcurl stops
    interval: 1m
    input_series:
      - series: ipcurl_up{url="https://example.com/"}
        values: 1+0x4 0+0x15
      - series: ipcurl_last_run_timestamp_seconds{url="https://example.com/",address="192.0.2.1"}
        values: 0+60x10 600+0x10
    alert_rule_test:
      - {eval_time: 6m, alertname: SiteDown, exp_alerts: []}
      - {eval_time: 8m, alertname: SiteDown, exp_alerts: [{exp_labels: {url: "https://example.com/"}}]}
      - {eval_time: 12m, alertname: MonitorStopped, exp_alerts: []}
      - {eval_time: 17m, alertname: MonitorStopped, exp_alerts: [{exp_labels: {url: "https://example.com/"}}]}
  - name: the chain at one address has 14 days and five minutes left
    interval: 1m
    input_series:
      - series: ipcurl_chain_expiry_timestamp_seconds{url="https://example.com/",address="192.0.2.1"}
        values: 7776000+0x10
      - series: ipcurl_chain_expiry_timestamp_seconds{url="https://example.com/",address="192.0.2.2"}
        values: 1209900+0x10
    alert_rule_test:
      - {eval_time: 4m, alertname: ChainExpiresSoon, exp_alerts: []}
      - {eval_time: 6m, alertname: ChainExpiresSoon, exp_alerts: [{exp_labels: {url: "https://example.com/"}}]}
  - name: there is no file
    interval: 1m
    input_series: []
    alert_rule_test:
      - {eval_time: 1m, alertname: MonitorStopped, exp_alerts: [{exp_labels: {}}]}
