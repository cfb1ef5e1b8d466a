groups:
  - name: ipcurl
    rules:
      - alert: SiteDown
        expr: ipcurl_up == 0
        for: 2m
      - alert: ChainExpiresSoon
        expr: min by (url) (ipcurl_chain_expiry_timestamp_seconds) - time() < 14 * 86400
      - alert: MonitorStopped
        expr: time() - max by (url) (ipcurl_last_run_timestamp_seconds) > 300 or absent(ipcurl_up)
