import Base
import Connect
import Curl
import HTTPDNS

/// Writes the commands that an error or a probe suggests. They repeat the flags that decide the
/// address and the trust, so that they reach the same server under the same rules, and ask no resolver
/// that the user did not choose.
package struct SuggestedCommand {
  /// An option's long name, and the words that were typed for it, with any secret masked.
  package typealias Flag = (name: String, words: [String], isFirstHostOnly: Bool)

  /// Of more `--resolve` entries than this, only those for the URL's host are repeated.
  private static let resolveLimit = 16

  /// Those that hold across `--next`, and the others.
  package var held: ArraySlice<Flag> = []
  package var own: [Flag] = []
  /// The chain, unless the command would get it from a config file or the environment.
  package var resolvers: [Resolver] = []
  var isForFirstHost = true

  /// - Parameters:
  ///   - added: What the suggestion is about.
  ///   - omitted: The names of the options that it undoes.
  package func words(adding added: [String], omitting omitted: [String] = [], for url: URL)
    -> [String]
  {
    let all = (held + own).filter {
      !omitted.contains($0.name) && (isForFirstHost || !$0.isFirstHostOnly)
    }
    let isCrowded = all.count { $0.name == "resolve" } > Self.resolveLimit
    let flags = all.filter { flag in
      let host = Bytes(flag.words.last ?? "").upTo(":")
      return !isCrowded || flag.name != "resolve" || host == "*" || host.isSameHost(as: url.host)
    }
    let chain = resolvers.map { [$0.isDoHURL ? "--doh-url" : "--resolver", $0.repeatableSpec] }
    return ["ipcurl"] + added + Array(chain.uniqued.joined()) + flags.flatMap(\.words) + [
      url.description
    ]
  }
}
