// libidn2, Jansson, libresolv, and the Linux calls that Swift's Glibc module leaves out.
#pragma once
#include <arpa/nameser.h>
#include <idn2.h>
#include <jansson.h>
#include <resolv.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static inline int ipcurl_memory_file(void) {
  const unsigned close_on_exec = 1;
  return (int)syscall(SYS_memfd_create, "ipcurl", close_on_exec);
}
