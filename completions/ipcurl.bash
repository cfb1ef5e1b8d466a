# Written by 'ipcurl --generate bash'. Change the source, then run 'make generate'.

_ipcurl_flags='
  --abstract-unix-socket --all --allow-expired --alt-svc --anyauth --ats --aws-sigv4 --baseline
  --basic --budget --ca-native --cacert --capath --cert --cert-status --cert-type --ciphers
  --client-subnet --compare --compressed --config --connect-timeout --connect-to --continue-at
  --cookie --cookie-jar --create-dirs --crlf --crlfile --curves --data --data-ascii --data-binary
  --data-raw --data-urlencode --delegation --digest --disable --disallow-username-in-url
  --dns-cache --doh-cert-status --doh-insecure --doh-url --download --dry-run --dump-ca-embed
  --dump-header --ech --engine --etag-compare --etag-save --exec --expect-address --expect-body
  --expect-cert-days --expect-header --expect-json --expect-match --expect-no-header
  --expect-no-match --expect-same --expect-same-header --expect-sha256 --expect-status
  --expect100-timeout --fail --fail-early --fail-with-body --follow --form --form-escape
  --form-string --generate --get --globoff --happy-eyeballs-timeout-ms --haproxy-clientip
  --haproxy-protocol --head --header --help --hsts --http-cache --http0.9 --http1.0 --http1.1
  --http2 --http2-prior-knowledge --http3 --http3-only --httpdns-only --httpdns-skip
  --ignore-content-length --include --insecure --interface --ip --ip-tos --ipv4 --ipv6 --json
  --junk-session-cookies --keepalive-cnt --keepalive-time --key --key-type --label --limit-rate
  --local-port --location --location-trusted --lookup --manual --max-filesize --max-redirs
  --max-stale --max-time --mptcp --negotiate --netrc --netrc-file --netrc-optional --next
  --no-alpn --no-buffer --no-clobber --no-dns-cache --no-etc-hosts --no-fallback --no-keepalive
  --no-npn --no-progress-meter --no-sessionid --no-sni --noproxy --ntlm --oauth2-bearer --out-null
  --output --output-dir --parallel --parallel-immediate --parallel-max --parallel-max-host --pass
  --path-as-is --pin-cert --pinnedpubkey --post301 --post302 --post303 --preproxy --probe
  --progress-bar --proto --proto-default --proto-redir --proxy --proxy-anyauth --proxy-basic
  --proxy-ca-native --proxy-cacert --proxy-capath --proxy-cert --proxy-cert-type --proxy-ciphers
  --proxy-crlfile --proxy-digest --proxy-header --proxy-http2 --proxy-http3 --proxy-insecure
  --proxy-key --proxy-key-type --proxy-negotiate --proxy-ntlm --proxy-pass --proxy-pinnedpubkey
  --proxy-service-name --proxy-ssl-allow-beast --proxy-tls13-ciphers --proxy-tlsv1 --proxy-user
  --proxy1.0 --proxytunnel --range --rate --raw --referer --refresh --remote-header-name
  --remote-name --remote-name-all --remote-time --remove-on-error --repeat-unsafe --report
  --report-append --report-file --report-header --request --request-target --resolve --resolver
  --resolver-timeout --retry --retry-all-errors --retry-connrefused --retry-delay --retry-max-time
  --runs --serve-proxy --service-name --show-error --show-headers --sigalgs --silent
  --skip-existing --socks4 --socks4a --socks5 --socks5-basic --socks5-gssapi --socks5-gssapi-nec
  --socks5-gssapi-service --socks5-hostname --speed-limit --speed-time --split --ssl-allow-beast
  --ssl-no-revoke --ssl-revoke-best-effort --stderr --styled-output --summarize
  --suppress-connect-headers --tcp-fastopen --tcp-nodelay --time-cond --timing --tls-max
  --tls13-ciphers --tlsv1 --tlsv1.0 --tlsv1.1 --tlsv1.2 --tlsv1.3 --tr-encoding --trace
  --trace-ascii --trace-config --trace-ids --trace-time --trust --tunnel-ip --unix-socket
  --upload-file --url --url-query --user --user-agent --variable --verbose --verify-name --version
  --vlan-priority --watch --write-out --xattr'

# A choice that ends in = or / is only the start of a value.
_ipcurl_words() {
  mapfile -t COMPREPLY < <(compgen -W "$2" -- "$1")
  if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *[=/] ]]; then compopt -o nospace; fi
}

# $1 is the whole value, and $2 is the part of it that bash will replace.
_ipcurl_file_after_at() {
  [[ $1 == *@* ]] || return 0
  local name=${1##*@} files
  local prefix=${2%"$name"}
  mapfile -t files < <(compgen -f -- "$name")
  if [[ ${#files[@]} == 1 && -d ${files[0]} ]]; then
    files[0]+=/
    compopt -o nospace
  fi
  if ((${#files[@]})); then
    mapfile -t COMPREPLY < <(printf '%q\n' "${files[@]}")
    COMPREPLY=("${COMPREPLY[@]/#/$prefix}")
  fi
}

_ipcurl() {
  local index=$COMP_CWORD word=${COMP_WORDS[COMP_CWORD]} flag
  COMPREPLY=()
  # bash breaks words at = : and @, so put this one together again.
  while [[ $index -gt 1 && ${COMP_WORDS[index - 1]} != -* ]] &&
    [[ ${COMP_WORDS[index]} =~ ^[=:@]+$ || ${COMP_WORDS[index - 1]} =~ ^[=:@]+$ ]]; do
    index=$((index - 1))
    word=${COMP_WORDS[index]}$word
  done
  word=${word#=}
  flag=${COMP_WORDS[index - 1]/#--expand-/--}
  # In -fsSLo, the value belongs to the last letter.
  if [[ $flag =~ ^-[#0146:GIJLMNORSVZfghijknpqsv]+(.)$ ]]; then flag=-${BASH_REMATCH[1]}; fi
  if [[ $word == -* ]]; then
    local flags=$_ipcurl_flags
    if [[ $1 == *ipcurl-warm ]]; then flags+=' --warm-status --warm-stop'; fi
    _ipcurl_words "$word" "$flags"
    return
  fi
  case $flag in
    --resolver)
      _ipcurl_words "$word" 'alidns cloudflare dnspod google system emas,account= tencent,account= json,url= hosts,file= https:// tls:// tcp:// udp://' ;;
    --ip | --expect-sha256 | --url | -H | --header | -d | --data | --data-ascii | --data-binary | \
    --data-urlencode | --json | --url-query | -F | --form | -w | --write-out | --ech | \
    --proxy-header | --variable)
      _ipcurl_file_after_at "$word" "$2" ;;
    --dns-cache | --output-dir | --http-cache | --capath | --proxy-capath)
      compopt -o dirnames ;;
    --trust | --pin-cert | --report-file | --report-append | -T | --upload-file | -o | --output | \
    -D | --dump-header | -b | --cookie | -c | --cookie-jar | -z | --time-cond | --etag-save | \
    --etag-compare | --hsts | --alt-svc | --netrc-file | --unix-socket | --cacert | --pinnedpubkey \
    | --crlfile | -E | --cert | --key | --proxy-cacert | --proxy-crlfile | --proxy-pinnedpubkey | \
    --proxy-cert | --proxy-key | --trace | --trace-ascii | --stderr | -K | --config)
      compopt -o default ;;
    --baseline)
      _ipcurl_words "$word" 'alidns cloudflare dnspod google system emas,account= tencent,account= json,url= hosts,file= https:// tls:// tcp:// udp:// none' ;;
    --budget)
      _ipcurl_words "$word" 'dns= connect= tls= wait= transfer= ttfb= total=' ;;
    --report)
      _ipcurl_words "$word" 'text json csv junit hosts prometheus markdown html' ;;
    -X | --request)
      _ipcurl_words "$word" 'GET HEAD POST PUT PATCH DELETE OPTIONS' ;;
    --proto-default)
      _ipcurl_words "$word" 'http https' ;;
    --delegation)
      _ipcurl_words "$word" 'none policy always' ;;
    --cert-type | --proxy-cert-type)
      _ipcurl_words "$word" 'PEM DER P12 ENG' ;;
    --key-type | --proxy-key-type)
      _ipcurl_words "$word" 'PEM DER ENG' ;;
    --tls-max)
      _ipcurl_words "$word" '1.0 1.1 1.2 1.3 default' ;;
    -h | --help)
      _ipcurl_words "$word" 'all category dns trust report programs http post output redirect cookie cache auth connection limit tls proxy general' ;;
    --generate)
      _ipcurl_words "$word" 'man bash zsh fish' ;;
  esac
}

complete -F _ipcurl ipcurl ipcurl-warm
