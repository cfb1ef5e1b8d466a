// libidn2, Jansson, libpsl, and the libc calls that Swift's Glibc module lacks. Only Base imports
// this.
#pragma once
#include <idn2.h>
#include <jansson.h>
#include <libpsl.h>
#include <linux/sockios.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static inline int ipcurl_memory_file(void) {
  const unsigned close_on_exec = 1;
  return (int)syscall(SYS_memfd_create, "ipcurl", close_on_exec);
}

static inline pid_t ipcurl_fork(void) { return fork(); }

static inline int ipcurl_open_process(pid_t process) {
  return (int)syscall(SYS_pidfd_open, process, 0);
}

static inline int ipcurl_accept(int listener) {
  return (int)syscall(SYS_accept4, listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

// The bytes that the peer has not acknowledged yet.
static inline int ipcurl_unacknowledged(int socket) {
  int count = 0;
  ioctl(socket, SIOCOUTQ, &count);
  return count;
}

// epoll's events are packed on some processors, and Swift cannot read such a struct.
static inline int ipcurl_poller_change(int poller, int operation, int descriptor, uint64_t number) {
  struct epoll_event event = {.events = EPOLLIN | EPOLLOUT | EPOLLET, .data.u64 = number};
  return epoll_ctl(poller, operation, descriptor, &event);
}
enum { IPCURL_POLLER_BATCH = 64 };
typedef struct {
  uint64_t number;
  bool has_failed;
} ipcurl_poller_event;
static inline int ipcurl_poller_take(int poller, ipcurl_poller_event *taken) {
  struct epoll_event events[IPCURL_POLLER_BATCH];
  int count = epoll_wait(poller, events, IPCURL_POLLER_BATCH, 0);
  for (int index = 0; index < count; index++) {
    taken[index] = (ipcurl_poller_event){events[index].data.u64, events[index].events & EPOLLERR};
  }
  return count;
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
