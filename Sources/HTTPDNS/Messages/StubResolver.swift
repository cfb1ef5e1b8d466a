import Base
import CResolv

/// The system's DNS client with its configuration, from `/etc/resolv.conf` and the environment.
/// Unlike `getaddrinfo`, it never reads `/etc/hosts`.
package final class StubResolver {
  private let state = UnsafeMutablePointer<__res_state>.allocate(capacity: 1)
  private let isOpen: Bool

  package init() {
    state.initialize(to: __res_state())
    isOpen = ipcurl_open_resolver(state) == 0
  }

  deinit {
    if isOpen { ipcurl_close_resolver(state) }
    state.deallocate()
  }

  /// A name with fewer dots than this is first tried under the search domains.
  package var dotThreshold: Int { Int(state.pointee.ndots) }

  package var searchDomains: [Hostname] {
    var domains: [Bytes] = []
    while let next = ipcurl_search_domain(state, Int32(domains.count)) {
      domains.append(Bytes(cString: next))
    }
    return domains.compactMap { try? Hostname($0) }
  }

  /// Asks the system's name servers, with the search domains. It blocks.
  package func addresses(of host: Bytes, families: [IPAddress.Family]) -> [IPAddress] {
    guard isOpen else { return [] }
    return families.flatMap { family -> [IPAddress] in
      var reply = [UInt8](repeating: 0, count: Reply.sizeLimit)
      let type = Int32(RecordType(family).rawValue)
      let count = host.withCString {
        res_nsearch(state, $0, Int32(ns_c_in.rawValue), type, &reply, Int32(Reply.sizeLimit))
      }
      guard count > 0,
        let records = try? RecordSet(message: Bytes(reply.prefix(Int(count))), responseCode: 0)
      else { return [] }
      return records.answers.compactMap { record in
        if case .address(let address) = record.content { address } else { nil }
      }
    }
  }
}
