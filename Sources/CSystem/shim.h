// libidn2, Jansson, libpsl, and the libc calls that Swift's Glibc module lacks. Only Base imports
// this.
#pragma once
#include <idn2.h>
#include <jansson.h>
#include <libpsl.h>
#include <regex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static inline int ipcurl_memory_file(void) {
  const unsigned close_on_exec = 1;
  return (int)syscall(SYS_memfd_create, "ipcurl", close_on_exec);
}

// Swift 6 refuses to touch C's global variables. Each of these returns the stream that it replaced.
static inline FILE *ipcurl_replace_stdin(FILE *stream) {
  FILE *previous = stdin;
  stdin = stream;
  return previous;
}
static inline FILE *ipcurl_replace_stdout(FILE *stream) {
  FILE *previous = stdout;
  stdout = stream;
  return previous;
}
