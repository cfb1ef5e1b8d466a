// libresolv: its parser of DNS messages, its reader of resolv.conf, and its queries.
#pragma once
#include <arpa/nameser.h>
#include <resolv.h>

// res_ninit and res_nclose are macros, and Swift would import the search list as a tuple.
static inline int ipcurl_open_resolver(res_state state) { return res_ninit(state); }
static inline void ipcurl_close_resolver(res_state state) { res_nclose(state); }
static inline const char *ipcurl_search_domain(res_state state, int index) {
  return index < MAXDNSRCH ? state->dnsrch[index] : NULL;
}
