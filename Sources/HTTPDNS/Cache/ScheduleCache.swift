import Base

/// The servers that each resolver's scheduling service has named.
package final class ScheduleCache {
  private let directory: CacheDirectory?
  private var lists: [Bytes: [Endpoint.Server]] = [:]

  package init(directory: CacheDirectory?) { self.directory = directory }

  package func servers(of resolver: Resolver, lifetime: Seconds) -> [Endpoint.Server]? {
    if let list = lists[resolver.identity] { return list }
    guard let entry = directory?.read(key(resolver)), entry.age < lifetime else { return nil }
    let list = (entry.value.array ?? []).compactMap { server in
      server["address"].string.flatMap { IPAddress(Bytes($0)) }
        .map { Endpoint.Server(address: $0, port: server["port"].integer) }
    }
    return list.isEmpty ? nil : list
  }

  package func store(_ servers: [Endpoint.Server], of resolver: Resolver) {
    lists[resolver.identity] = servers
    let list: [JSON] = servers.map {
      ["address": JSON($0.address.description), "port": JSON($0.port)]
    }
    directory?.write(key(resolver), .array(list))
  }

  package func forget(_ resolver: Resolver) {
    lists[resolver.identity] = nil
    directory?.remove(key(resolver))
  }

  private func key(_ resolver: Resolver) -> Bytes { "schedule\n\(resolver.identity)" }
}
