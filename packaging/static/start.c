// What only the static build does at its start, and knows about itself.
#include <nss.h>

// For any other source in nsswitch.conf, glibc would load the host's module, and with it a second C
// library that need not match this one. "files" and "dns" are part of glibc itself.
__attribute__((constructor)) static void use_only_built_in_name_services(void) {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
}

const char *ipcurl_static_libraries(void) { return LIBRARY_VERSIONS; }
