import Diagnostics

extension Option {
  /// Why a mode has no use for a flag. A default is then dropped without a word.
  enum Verdict {
    /// A typed flag gets a warning, because scripts pass the same flags to every call.
    case idle(String)
    /// A typed flag is an error, because to ignore it would not do what the user asked.
    case refused(String)
  }

  /// What an option is for, which decides the modes that use it.
  enum Role {
    /// The request, which neither a lookup nor the proxy makes.
    case request
    /// Lookups, the way to the resolvers, and messages, which every mode has.
    case everyMode
    /// The connection to a server, which a lookup does not make.
    case connection
    /// The command's own work, of which the proxy has none.
    case ownWork
    /// The choice of a mode.
    case mode
    /// How ordinary transfers are scheduled and shown.
    case scheduling
    /// How a response is shown or saved.
    case response
    /// The same for its headers.
    case responseHeaders
    /// A place to save part of a response.
    case output
    /// What only a request can answer or obey.
    case check
    case retry
    case staleAnswers
    /// A rule for the server's certificate, beyond the CAs.
    case certificateRule
    /// The server for the URL, in place of its host.
    case server

    /// `nil` if `--exec` and `--serve-proxy` use it.
    func verdict(ofProxy mode: String) -> Verdict? {
      let refusal = "it cannot be used with \(mode)"
      return switch self {
      case .everyMode, .connection, .staleAnswers: nil
      case .certificateRule: .refused("\(refusal), since the program makes its own handshake")
      case .server:
        .refused("\(refusal), since the program names the hosts; --resolve gives a host's address")
      case .mode: .refused("\(refusal), which makes no request of its own")
      default: .idle("by \(mode), which leaves the requests to the program")
      }
    }

    /// `nil` if `--summarize` uses it.
    func verdictOfSummary(traits: Traits) -> Verdict? {
      let isAboutServers = !traits.isDisjoint(with: [.decidesAddress, .decidesTrust])
      return switch self {
      case .everyMode where !isAboutServers, .ownWork, .mode: nil
      case .output: .refused("--summarize keeps no reply; --report-file saves its report")
      case .check: .refused("it works only with a request, and --summarize makes none")
      default: .idle("by --summarize, which sends nothing")
      }
    }

    /// For any mode but an ordinary transfer. `nil` if that mode uses it.
    func verdict(under options: DiagnosticOptions, besideTransfers: Bool) -> Verdict? {
      let mode = options.modeFlag
      let isLookup = options.mode == .lookup
      let asksAfresh = options.mode == .probe || options.mode == .compare || options.asksAll
      return switch self {
      case .everyMode, .ownWork, .mode: nil
      case .scheduling:
        besideTransfers ? nil : .idle("by \(mode), which schedules and shows its own work")
      case .responseHeaders where !isLookup: .idle("by \(mode); --report-header shows a header")
      case .response, .responseHeaders: .idle("by \(mode), which keeps no reply")
      case .output: .refused("\(mode) keeps no reply; --report-file saves its report")
      case .check where isLookup: .needsRequest
      case .retry where options.watchInterval != nil:
        .idle("by --watch, in which each round is one try")
      case .staleAnswers: asksAfresh ? .idle("by \(mode), which asks the resolvers afresh") : nil
      default: isLookup ? .idle("by --lookup, which makes no request") : nil
      }
    }
  }
}

extension Option.Verdict {
  static var needsRequest: Self {
    .refused("it works only with a request, and --lookup makes none")
  }

  /// For a flag that would put something else than the file's bytes in the output.
  @Sendable static func unlessDownloading(_ settings: Settings, _ flag: Flag) -> Self? {
    settings.isDownloading ? .refused("--download saves the whole file, and nothing else") : nil
  }

  /// `nil` if the condition holds.
  static func only(with modes: String, _ isMet: Bool) -> Self? {
    isMet ? nil : .refused("it works only with \(modes)")
  }
}
