extension WriteOutVariables {
  /// For the manual. Those of one line have commas between their names.
  static var meanings: KeyValuePairs<String, String> {
    [
      "certs": "The server's certificates, each with its fields and in PEM.",
      "conn_id": "The connection's number in the run, from 0; -1 if there was none.",
      "content_type": "The reply's Content-Type.",
      "dns_addresses": "All the addresses found for the host, with commas between them.",
      "dns_resolver": "The resolver that gave the address.",
      "dns_source":
        "The rule that gave it: pinned, proxy, literal, system, cache, httpdns, stale or fallback.",
      "dns_ttl": "The seconds for which that answer holds.",
      "errormsg, exitcode": "The transfer's error message, and its exit code.",
      "filename_effective": "The file that took the body.",
      "ftp_entry_path": "Always empty.",
      "header_json": "The reply's headers as JSON: a list of values for each lower-case name.",
      "http_cache":
        "What --http-cache did for the last hop: hit, revalidated, stale, miss or bypass.",
      "http_code, response_code": "The reply's status, or 000 if none came.",
      "http_connect": "The status of a proxy's reply to CONNECT.",
      "http_version": "The version of HTTP that was spoken.",
      "json": "The variables as one JSON object, without the headers.",
      "local_ip, local_port": "This end of the connection.",
      "method": "The request's method.",
      "num_certs, num_headers": "How many certificates, and how many headers, the server sent.",
      "num_connects, num_redirects, num_retries":
        "How many connections were opened, redirects followed and retries made.",
      "onerror": "Prints the rest of the format only if the transfer failed.",
      "proxy_used": "1 if a proxy carried the request, else 0.",
      "redirect_url": "Where a redirect that was not followed points.",
      "referer": "The Referer that was sent.",
      "remote_ip, remote_port": "The other end of the connection.",
      "scheme": "http or https.",
      "size_delivered":
        "The bytes that went to the output, decoded, and with the headers under -i.",
      "size_download, size_upload": "The bytes of body received, and sent.",
      "size_header, size_request": "The bytes of all reply headers, and of all requests.",
      "speed_download, speed_upload": "Bytes a second, over the whole transfer.",
      "ssl_verify_result, proxy_ssl_verify_result":
        "OpenSSL's verdict on the server's certificate, and on the proxy's. 0 is good.",
      "stderr, stdout": "Sends the rest of the format to that stream.",
      "time_namelookup":
        "Seconds until the addresses were known; 0 if a connection was reused without a lookup. Every"
        + " time below includes this one, but for time_queue.",
      "time_connect, time_appconnect": "Seconds until TCP, and then TLS, was set up.",
      "time_pretransfer": "Seconds until the request could be sent.",
      "time_posttransfer": "Seconds until its last byte was sent.",
      "time_queue": "Seconds until its turn came, which --parallel-max-host can delay.",
      "time_redirect": "Seconds spent before the last request began.",
      "time_starttransfer, time_total": "Seconds until the reply's first byte, and its last.",
      "tls_earlydata": "Always 0.",
      "url, url_effective": "The URL as it was given, and the last one requested.",
      "url.PART, urle.PART":
        """
      A part of either: scheme, user, password, options, host, port, path, query, fragment or
      zoneid.
      """,
      "urlnum, xfer_id":
        "The URL's place on the command line, and the transfer's in the run, from 0.",
    ]
  }
}
