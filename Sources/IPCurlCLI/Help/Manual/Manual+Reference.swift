extension Manual {
  static var examples: [Block] {
    Block.prose(
      #"""
      Download a file, following redirects and failing on an error status:

        ipcurl -fLO https://example.com/release.tar.gz

      Send JSON, and see where the address came from:

        ipcurl --json '{"on":true}' https://example.com/api \
          -w '\n%{remote_ip} from %{dns_source}\n'

      Try one server before DNS points to it:

        ipcurl --ip 192.0.2.7 https://example.com/

      Use an HTTPDNS account, and never system DNS:

        ipcurl --resolver emas,account=100000,secret=env:EMAS_SECRET \
          --no-fallback https://example.com/

      Reach a server that has a self-signed certificate:

        ipcurl --trust server.pem https://staging.example.com/

      Find out whether the local DNS server lies, or is only slow:

        ipcurl --lookup --all example.com
        ipcurl --probe https://example.com/
        ipcurl --compare https://example.com/

      Wait for a deployment to become healthy:

        ipcurl --retry 5 --expect-status 2xx --budget ttfb=300ms \
          --report-file health.xml https://example.com/health

      Fetch a hundred files, eight at a time:

        ipcurl -Z --parallel-max 8 -o 'part-#1' \
          'https://example.com/parts/[001-100]'
      """#)
  }

  static var exitCodes: [Block] {
    let meanings: KeyValuePairs = [
      "0": "Success. Without -f or a check, that includes any HTTP status.",
      "1": "The scheme is not http or https, or --proto or --ats forbids it.",
      "2": "The command line or a config file is wrong.",
      "3": "The URL is malformed.",
      "4": "The linked libcurl lacks a feature.",
      "5, 6": "No address was found for the proxy (5) or for the host (6).",
      "7": "No address took the connection.",
      "8": "The server's reply is not valid.",
      "16, 92": "An HTTP/2 connection (16) or stream (92) broke.",
      "18": "The body ended early.",
      "22": "The status was 400 or more, under -f or --fail-with-body.",
      "23, 26": "Output could not be written (23), or a local file read (26).",
      "28": "A time limit or --speed-limit ended the transfer.",
      "33": "The server cannot resume a download.",
      "35": "The TLS handshake failed.",
      "43": "-o names a list or range that the URL does not have.",
      "45": "--interface or --local-port cannot be used.",
      "47": "There were more redirects than --max-redirs allows.",
      "49": "A --resolve or --connect-to entry is malformed.",
      "52": "The server hung up without a reply.",
      "55, 56": "The connection broke while sending (55) or receiving (56).",
      "58": "The client certificate or its key cannot be used.",
      "60": "The server's certificate is not trusted, or is for another name.",
      "61": "The body's encoding cannot be undone.",
      "63": "The body is larger than --max-filesize.",
      "65": "An upload from a pipe would have to be sent again.",
      "77": "A file of trusted certificates cannot be read.",
      "90": "The server does not match --pinnedpubkey or --pin-cert.",
      "91": "The stapled OCSP reply is missing or bad.",
      "97": "A SOCKS proxy refused the request.",
      "110": "A check or a budget failed, or a probe found a bad address.",
      "111": "The worker of ipcurl-warm ended in the middle of the call.",
      "126, 127": "The command of --exec cannot be run (126) or does not exist (127).",
      "130": "Ctrl-C ended the run.",
    ]
    return Block.prose(
      """
      Codes below 100 are curl's; libcurl-errors(3) lists the rare ones. With several URLs the last
      transfer decides, but under -Z, --fail-early or a check, the first failure does.
      """) + Block.terms(meanings)
  }

  static var environment: [Block] {
    Block.terms([
      "IPCURL_RESOLVER": "Resolver specs, with spaces between them. --resolver overrides it.",
      "IPCURL_WARM_SECONDS":
        "How long an idle worker of ipcurl-warm stays: 60 by default, 0 for none.",
      "IPCURL_EXEC_*":
        "Set by --exec, so that --compare, --probe and --lookup in its command go round its proxy.",
      "XDG_RUNTIME_DIR": "Where ipcurl-warm keeps its private directory of sockets.",
      "TMPDIR":
        "Where a large body waits for its digest or its checks. It also stands in for XDG_RUNTIME_DIR.",
      "http_proxy, https_proxy, HTTPS_PROXY": "The proxy for URLs of that scheme. -x overrides it.",
      "all_proxy, ALL_PROXY": "The proxy for a scheme that has none of its own.",
      "no_proxy, NO_PROXY": "Hosts to reach without a proxy, written as for --noproxy.",
      "CURL_CA_BUNDLE, SSL_CERT_FILE, SSL_CERT_DIR":
        "Certificates that stand in for the system's, for servers and for resolvers.",
      "CURL_HOME, XDG_CONFIG_HOME, XDG_CACHE_HOME, HOME": "Where the files below are looked for.",
      "NETRC": "The file that -n reads in place of ~/.netrc.",
      "NO_COLOR": "Turns off colour and bold, as TERM=dumb does.",
      "COLUMNS": "The width of output that does not go to a terminal.",
    ])
  }

  static var files: [Block] {
    Block.terms([
      "~/.curlrc": """
      curl's config, which is read first. The first that exists of $CURL_HOME/.curlrc,
      $XDG_CONFIG_HOME/curlrc, ~/.curlrc and ~/.config/curlrc is used. A line that ipcurl cannot
      use draws a warning, or is an error if its flag narrows trust.
      """,
      "~/.config/ipcurl/config": """
      ipcurl's own config, in the syntax of -K, read after curl's and before the command line.
      XDG_CONFIG_HOME moves it. A default from either file gives way to a flag or a mode on the
      command line that it does not go with.
      """,
      "~/.cache/ipcurl/":
        "DNS answers, and what is known of resolvers and addresses. It is safe to delete.",
      "~/.netrc": "Logins for -n.",
      "/etc/hosts, /etc/resolv.conf": "They tell which names are local.",
    ])
  }
}
