import Base

/// For each name, the resolvers that a certificate has proved wrong about it: their address showed a wrong
/// one, and another's showed the right one.
///
/// Plain HTTP could not tell the same lie from the truth, so they are left out of that name's chain. They
/// still give second opinions. A `NameService` owns it.
package final class DistrustedResolvers {
  private static let lifetime: Seconds = 7 * 86400

  private let directory: CacheDirectory?
  private var keys = ExpiringMap<Bytes, Bool>()

  package init(directory: CacheDirectory?) { self.directory = directory }

  /// The others. If none is left, the user has chosen to ask only these, and all are kept.
  package func removed(from resolvers: [Resolver], for name: Hostname) -> [Resolver] {
    guard resolvers.count > 1 else { return resolvers }
    let trusted = resolvers.filter { resolver in
      let key = key(resolver, name)
      return keys.value(for: key, at: Clock.now) == nil
        && directory?.read(key)?.age ?? .infinity >= Self.lifetime
    }
    return trusted.isEmpty ? resolvers : trusted
  }

  package func add(_ resolver: Resolver, for name: Hostname) {
    keys.set(true, for: key(resolver, name), until: Clock.now + Self.lifetime)
    directory?.write(key(resolver, name), ["name": .string(name.description)])
  }

  /// One of its addresses has now passed a verified handshake.
  package func remove(_ resolver: Resolver, for name: Hostname) {
    keys.remove(key(resolver, name))
    directory?.remove(key(resolver, name))
  }

  private func key(_ resolver: Resolver, _ name: Hostname) -> Bytes {
    "distrusted\n\(name)\n\(resolver.identity)"
  }
}
