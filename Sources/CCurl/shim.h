// libcurl, with typed functions in place of the variadic calls that Swift cannot import.
#pragma once
#define CURL_DISABLE_TYPECHECK
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>
#include <stdbool.h>

#define IPCURL_SETOPT(name, type)                                                       \
  static inline CURLcode ipcurl_set_##name(CURL *easy, CURLoption option, type value) { \
    return curl_easy_setopt(easy, option, value);                                       \
  }
IPCURL_SETOPT(long, long)
IPCURL_SETOPT(offset, curl_off_t)
IPCURL_SETOPT(pointer, const void *)
IPCURL_SETOPT(stream_callback, curl_write_callback)
IPCURL_SETOPT(seek_callback, curl_seek_callback)
IPCURL_SETOPT(debug_callback, curl_debug_callback)
IPCURL_SETOPT(prereq_callback, curl_prereq_callback)
IPCURL_SETOPT(tls_callback, curl_ssl_ctx_callback)
IPCURL_SETOPT(resolver_callback, curl_resolver_start_callback)
IPCURL_SETOPT(socket_callback, curl_sockopt_callback)
IPCURL_SETOPT(open_socket_callback, curl_opensocket_callback)
IPCURL_SETOPT(progress_callback, curl_xferinfo_callback)

static inline CURLcode ipcurl_get(CURL *easy, CURLINFO info, void *value) {
  return curl_easy_getinfo(easy, info, value);
}
static inline CURLMcode ipcurl_multi_set(CURLM *multi, CURLMoption option, long value) {
  return curl_multi_setopt(multi, option, value);
}
static inline CURLSHcode ipcurl_share(CURLSH *share, curl_lock_data data, bool isShared) {
  return curl_share_setopt(share, isShared ? CURLSHOPT_SHARE : CURLSHOPT_UNSHARE, data);
}

// It came with libcurl 8.3, so its address is null with an older one.
__attribute__((weak)) CURLcode curl_global_trace(const char *components);
static inline bool ipcurl_global_trace(const char *components) {
  return curl_global_trace && curl_global_trace(components) == CURLE_OK;
}

// What later versions have added. The headers may be older than the library that is loaded.
static const CURLoption IPCURL_OPT_HAPROXY_CLIENT_IP = (CURLoption)(CURLOPTTYPE_STRINGPOINT + 323);
static const CURLoption IPCURL_OPT_ECH = (CURLoption)(CURLOPTTYPE_STRINGPOINT + 325);
static const CURLMoption IPCURL_MOPT_NETWORK_CHANGED = (CURLMoption)(CURLOPTTYPE_LONG + 17);
static const long IPCURL_MNWC_CLEAR_CONNS = 1 << 1;
static const long IPCURL_PROXY_HTTPS2 = 3;
static const long IPCURL_PROXY_HTTPS3 = 8;

// Macros with casts, which Swift does not import either.
static const long IPCURL_AUTH_BASIC = CURLAUTH_BASIC;
static const long IPCURL_AUTH_DIGEST = CURLAUTH_DIGEST;
static const long IPCURL_AUTH_NEGOTIATE = CURLAUTH_NEGOTIATE;
static const long IPCURL_AUTH_NTLM = CURLAUTH_NTLM;
static const long IPCURL_AUTH_BEARER = CURLAUTH_BEARER;
static const long IPCURL_AUTH_SIGV4 = CURLAUTH_AWS_SIGV4;
static const long IPCURL_AUTH_ANY = (long)CURLAUTH_ANY;
