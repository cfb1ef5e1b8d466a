// What only the static build does at its start, and knows about itself.
#include <malloc.h>
#include <nss.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// For any other source in nsswitch.conf, glibc would load the host's module, and with it a second C
// library that need not match this one. "files" and "dns" are part of glibc itself.
__attribute__((constructor)) static void use_only_built_in_name_services(void) {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
}

// A short run touches about 300 pages of the heap, and one huge page costs less than their faults. So
// this lets the heap go on at the start of one. Where the kernel gives none, nothing changes.
__attribute__((constructor(101))) static void start_heap_on_huge_page(void) {
  enum { huge_page = 2 << 20 };
  // The block must come from the heap, and the part that is given back must stay in it.
  mallopt(M_MMAP_THRESHOLD, 4 * huge_page);
  mallopt(M_TRIM_THRESHOLD, 4 * huge_page);
  char *block = malloc(2 * huge_page);
  if (!block) return;
  size_t gap = huge_page - (uintptr_t)block % huge_page;
  madvise(block + gap, huge_page, MADV_HUGEPAGE);
  // The gap stays allocated, and takes no memory because it is never touched.
  static void *volatile kept __attribute__((unused));
  kept = realloc(block, gap);
}

// A run writes to most pages of the variables, and one call costs less than their faults. Linux has
// this since 5.14, and refuses it before.
__attribute__((constructor(101))) static void map_variables(void) {
  extern char __bss_start[], _end[];
  uintptr_t start = (uintptr_t)__bss_start - (uintptr_t)__bss_start % getpagesize();
  madvise((void *)start, (uintptr_t)_end - start, MADV_POPULATE_WRITE);
}

// glibc reads the program's directory from /proc at its start, and needs it only to load libraries. The
// linker's --wrap sends that call here, and this value means that the directory is unknown.
const char *__wrap__dl_get_origin(void) { return (const char *)-1; }

const char *ipcurl_static_libraries(void) { return LIBRARY_VERSIONS; }
