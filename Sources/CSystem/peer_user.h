// SO_PEERCRED works only for Unix sockets, so this asks the kernel's table of TCP sockets.
#pragma once
#include <netinet/in.h>
// These come second, because they then leave out what the C library has declared.
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>
#include <unistd.h>

enum { IPCURL_PEER_CLOSED = -1, IPCURL_PEER_UNKNOWN = -2 };

// The owner of the socket at the other end of an IPv4 connection on this machine, or one of those.
static inline long ipcurl_local_peer_user(int connection) {
  struct sockaddr_in own, peer;
  socklen_t size = sizeof own;
  if (getsockname(connection, (struct sockaddr *)&own, &size) != 0) return IPCURL_PEER_CLOSED;
  if (getpeername(connection, (struct sockaddr *)&peer, &size) != 0) return IPCURL_PEER_CLOSED;
  struct {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } query = {
      .header = {.nlmsg_len = sizeof query, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
      .body = {.sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0u},
  };
  query.body.id = (struct inet_diag_sockid){
      .idiag_sport = peer.sin_port,
      .idiag_dport = own.sin_port,
      .idiag_src = {peer.sin_addr.s_addr},
      .idiag_dst = {own.sin_addr.s_addr},
      .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE},
  };
  struct {
    struct nlmsghdr header;
    struct inet_diag_msg body;
  } reply;
  int table = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (table < 0) return IPCURL_PEER_UNKNOWN;
  ssize_t count = send(table, &query, sizeof query, 0) < 0 ? -1 : recv(table, &reply, sizeof reply, MSG_DONTWAIT);
  close(table);
  if (count != sizeof reply || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) return IPCURL_PEER_CLOSED;
  // A closed socket has no inode, and shows root as its owner. Without it the kernel may find a listener.
  if (reply.body.idiag_inode == 0 || reply.body.id.idiag_dport != own.sin_port) return IPCURL_PEER_CLOSED;
  return reply.body.idiag_uid;
}
