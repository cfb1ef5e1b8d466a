// libidn2, libpsl, PCRE2, YAJL, and the libc calls that Swift's Glibc module lacks. Only Base imports
// this.
#pragma once
#define PCRE2_CODE_UNIT_WIDTH 8
#include <fcntl.h>
#include <iconv.h>
#include <idn2.h>
#include <libpsl.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <pcre2.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

#include "peer_user.h"

static inline int ipcurl_memory_file(void) {
  const unsigned close_on_exec = 1;
  return (int)syscall(SYS_memfd_create, "ipcurl", close_on_exec);
}

// Only the static build defines it, in packaging/static/start.c. It is not hidden, because gold would
// then give it the program's base address where it is missing.
__attribute__((weak)) const char *ipcurl_static_libraries(void);
static inline const char *ipcurl_linked_libraries(void) {
  return ipcurl_static_libraries ? ipcurl_static_libraries() : NULL;
}

// The path that was given to execve.
static inline const char *ipcurl_executed_path(void) { return (const char *)getauxval(AT_EXECFN); }

static inline pid_t ipcurl_fork(void) { return fork(); }

static inline int ipcurl_open_process(pid_t process) {
  return (int)syscall(SYS_pidfd_open, process, 0);
}

static inline int ipcurl_accept(int listener, int flags) {
  return (int)syscall(SYS_accept4, listener, NULL, NULL, flags | SOCK_CLOEXEC);
}

// The bytes that the peer has not acknowledged yet.
static inline int ipcurl_unacknowledged(int socket) {
  int count = 0;
  ioctl(socket, SIOCOUTQ, &count);
  return count;
}

enum { IPCURL_PASSED_LIMIT = 4 };
typedef union {
  struct cmsghdr header;
  char space[CMSG_SPACE(IPCURL_PASSED_LIMIT * sizeof(int))];
} ipcurl_passed;

// Swift cannot import the macros that build and read the descriptors of a message.
static inline ssize_t ipcurl_send_passing(int socket, const void *bytes, size_t size,
                                          const int *descriptors, size_t count) {
  ipcurl_passed passed = {.space = {0}};
  struct iovec data = {(void *)bytes, size};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};
  if (count > 0 && count <= IPCURL_PASSED_LIMIT) {
    message.msg_control = &passed;
    message.msg_controllen = CMSG_SPACE(count * sizeof(int));
    passed.header.cmsg_len = CMSG_LEN(count * sizeof(int));
    passed.header.cmsg_level = SOL_SOCKET;
    passed.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&passed.header), descriptors, count * sizeof(int));
  }
  return sendmsg(socket, &message, MSG_NOSIGNAL);
}

// It fills the first places of the descriptors, and leaves the others as they are.
static inline ssize_t ipcurl_receive_passed(int socket, void *bytes, size_t size, int *descriptors) {
  ipcurl_passed passed;
  struct iovec data = {bytes, size};
  struct msghdr message = {
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &passed, .msg_controllen = sizeof passed};
  ssize_t count = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
  struct cmsghdr *header = count < 0 ? NULL : CMSG_FIRSTHDR(&message);
  if (header && header->cmsg_type == SCM_RIGHTS) {
    memcpy(descriptors, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
  }
  return count;
}

// glibc declares these only for _GNU_SOURCE.
typedef struct {
  pid_t process;
  uid_t user;
  gid_t group;
} ipcurl_credentials;
enum { IPCURL_SET_SIGNAL = __F_SETSIG, IPCURL_OPEN_PATH = __O_PATH };
// F_OFD_SETLK, which has this number on every processor.
enum { IPCURL_LOCK_OPEN_FILE = 37 };
// POLLRDHUP, which glibc declares only under _GNU_SOURCE.
enum { IPCURL_POLL_PEER_CLOSED = 0x2000 };

void *memmem(const void *text, size_t size, const void *needle, size_t needle_size);
static inline int ipcurl_process_flag(int which) { return prctl(which, 0, 0, 0, 0); }
int execvpe(const char *file, char *const arguments[], char *const environment[]);

extern char **environ;
static inline char **ipcurl_environment(void) { return environ; }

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

// Swift cannot call sscanf. NaN unless the text is a time in UTC as RFC 3339 writes it.
static inline double ipcurl_parse_timestamp(const char *text) {
  struct tm parts = {0};
  int milliseconds = 0;
  int count = sscanf(text, "%4d-%2d-%2dT%2d:%2d:%2d.%3d", &parts.tm_year, &parts.tm_mon, &parts.tm_mday,
                     &parts.tm_hour, &parts.tm_min, &parts.tm_sec, &milliseconds);
  parts.tm_year -= 1900;
  parts.tm_mon -= 1;
  return count < 6 ? __builtin_nan("") : (double)timegm(&parts) + milliseconds / 1000.0;
}
