import Base

/// Where a host's addresses come from first. `Router` chooses it, and `FallbackState` starts from
/// it.
package enum Route: Equatable {
  /// Why a name goes to system DNS without the resolvers being asked.
  package enum SystemReason: CustomStringConvertible {
    /// `system` is the only resolver of the chain.
    case chosenByUser
    /// `--httpdns-only` or `--httpdns-skip` excludes the name.
    case filter
    /// The name is in `/etc/hosts`.
    case hostsFile
    /// The name is local, and the chain is the default one, whose resolvers are public.
    case localName

    package var description: String {
      switch self {
      case .chosenByUser: "the resolver is 'system'"
      case .filter: "a filter excludes it"
      case .hostsFile: "it is in /etc/hosts"
      case .localName: "only a local network can know it"
      }
    }
  }

  /// A name that `--ip` gives, and the route to its own addresses.
  package struct PinnedName: Equatable {
    package let name: Hostname
    package let route: Route

    package init(name: Hostname, route: Route) {
      self.name = name
      self.route = route
    }
  }

  /// No lookup is made. The list is empty if ipcurl chooses no address. The source is then `proxy`
  /// for a proxy that resolves names and for a Unix socket, or `literal` for an IPv6 address with a
  /// zone.
  case known([IPAddress], AddressSource)
  /// Only system DNS is asked. `host` is spelled as in the URL, because a trailing dot turns the
  /// search domains off. A name in `/etc/hosts` has no such dot, because its line there would not
  /// match.
  case system(host: Bytes, reason: SystemReason)
  /// The cache and the resolvers are asked. `FallbackState` decides whether system DNS follows.
  /// Before that, system DNS is asked for the name under each of the local `searchDomains`.
  case httpdns(Hostname, searchDomains: [Hostname] = [])
  /// `--ip` has names. They are looked up first, and their addresses then count as known.
  case pinnedNames([PinnedName], beside: [IPAddress])

  /// Whether the command line, and no lookup of the host, says where the connection goes.
  package var isGiven: Bool {
    switch self {
    case .known, .pinnedNames: true
    case .system, .httpdns: false
    }
  }

  /// By `--ip` or `--resolve`.
  package var isPinned: Bool {
    switch self {
    case .known(_, .pinned), .pinnedNames: true
    case .known, .system, .httpdns: false
    }
  }

  /// The rule that keeps the name from the resolvers that the user has, if one does.
  package var reasonResolversAreSkipped: SystemReason? {
    guard case .system(_, let reason) = self, reason != .chosenByUser else { return nil }
    return reason
  }
}
