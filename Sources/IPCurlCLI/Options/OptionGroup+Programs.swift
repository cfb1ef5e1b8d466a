import Base

extension OptionGroup {
  static let programs = OptionGroup(
    name: "programs", title: "Other programs", role: .everyMode,
    traits: [.needsWholeName, .needsOwnProcess],
    options: [
      Option(
        "exec", "Run a command whose requests go by HTTPDNS",
        detail: """
          All the words that follow are the command and its arguments. It runs with http_proxy,
          https_proxy and their upper-case forms set to a private proxy on loopback, and with only
          loopback in no_proxy. Its streams, signals and exit status are its own, and the proxy ends when it does.
          A config file cannot hold this flag.

            --resolver cloudflare --exec git clone https://example.com/repo.git
          """, traits: .inShortHelp, .command),
      Option(
        "serve-proxy", "Be that proxy on 127.0.0.1 until stopped",
        detail: """
          It prints its URL on standard output when it is ready. Port 0 takes a free one. It has no
          password, so any user of this machine can use it. But if it holds an upstream proxy's login or a
          resolver's account, it serves only its own user and root.
          """,
        .value("port") { settings, text in
          guard !settings.layer.isDefault else {
            throw Failure(.usage, "it cannot be a default, since no transfer could then be made")
          }
          try settings.choose(.serve(port: UInt16(try text.integer(in: 0...65535))))
        }),
    ])

  /// `ipcurl-warm` reads these itself, if they stand alone. They are here for the help.
  static let warmOptions = [
    Option(
      "warm-status", "List your workers, each as its process and idle or busy", .trigger(refuse)),
    Option("warm-stop", "End your workers; a busy one finishes its call first", .trigger(refuse)),
  ]

  @Sendable private static func refuse(_: inout Settings) throws {
    throw Failure(.usage, "only ipcurl-warm has it, and it takes no other arguments")
  }
}
