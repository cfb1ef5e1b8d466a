import Base
import Curl
import HTTPDNS

/// Writes the commands that an error suggests. They keep the flags that decide the address, so that
/// they reach the server that failed, and ask no resolver that the user did not choose.
struct SuggestedCommand {
  private var flags: [String] = []

  /// `isFirstHost` says whether `--ip` applies to the host.
  init(_ options: RequestOptions, isFirstHost: Bool) {
    for resolver in options.dns.resolvers where options.dns.isChainTyped {
      flags += [
        resolver.isDoHURL ? "--doh-url" : "--resolver", resolver.repeatableSpec.shellQuoted,
      ]
    }
    if isFirstHost, !options.addresses.isEmpty {
      flags += ["--ip", options.addresses.map(\.description).joined(separator: ",")]
    }
    if options.dns.skipsEtcHosts { flags.append("--no-etc-hosts") }
  }

  /// `added` is what the suggestion is about; it may be empty.
  func text(adding added: String, for url: URL) -> String {
    (["ipcurl", added] + flags + [url.description.shellQuoted]).filter { !$0.isEmpty }
      .joined(separator: " ")
  }
}
