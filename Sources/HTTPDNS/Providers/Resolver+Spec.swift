import Base

extension Resolver {
  package static let system = Resolver(.system, named: "system")

  /// The names of the default chain, in order.
  package static var defaultNames: [String] { Preset.all.map(\.name) }

  /// What the specs in `defaultNames` give, without the cost of parsing them on every run.
  package static var defaultChain: [Resolver] {
    Preset.all.map { preset in
      let provider = DoHProvider(
        endpoint: preset.endpoint, target: RequestTarget(path: Preset.path))
      return Resolver(.network(provider), named: preset.name)
    }
  }

  /// For a spec that is a name alone.
  private init(_ kind: Kind, named name: String) {
    self.init(
      kind: kind, label: name, maskedSpec: name, repeatableSpec: name, identity: Bytes(name))
  }

  /// Reads a `--resolver` spec, and the secrets and the hosts file that it names.
  package init(spec: Bytes, environment: Environment) throws(Failure) {
    try self.init(Spec(spec, services: Service.all, environment: environment))
  }

  /// Reads `--doh-url`, which has no fields: a comma is part of the URL.
  package init(dohURL: Bytes) throws(Failure) {
    // As in curl, the scheme may be left out, and can only be HTTPS.
    let url = dohURL.upTo("?").includes("://") ? dohURL : "https://" + dohURL
    var service = Service.https
    service.name = "--doh-url"
    try self.init(Spec(service: service, head: url, environment: Environment([:])))
    isDoHURL = true
  }

  private init(_ spec: Spec) throws(Failure) {
    let kind = try spec.service.make(spec)
    var label = spec.service.name
    if case .network(let provider) = kind {
      let endpoint = provider.endpoint
      switch spec.service.label {
      case .name: break
      case .host: label = endpoint.authority
      case .schemeAndHost: label = "\(endpoint.scheme.rawValue)://\(endpoint.authority)"
      }
      if !endpoint.isSecure {
        try spec.refuse(["cacert"], because: "the endpoint does not use TLS")
      }
    }
    let authorities = spec["cacert"].map(spec.expandingHome)
    if let authorities, FileSystem.status(of: authorities)?.isDirectory != false {
      throw spec.usageError("cacert= names '\(authorities.string.printable)', which is not a file")
    }
    self.init(
      kind: kind, label: spec["name"]?.string.printable ?? label, maskedSpec: spec.masked,
      repeatableSpec: spec.repeatable,
      identity: spec.identity, certificateAuthorities: authorities,
      hasAccount: spec["account"] != nil || spec.hasSecrets)
  }
}
