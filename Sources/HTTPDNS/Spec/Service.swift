import Base

/// What a spec can start with: a service's name, or a URL's scheme.
struct Service: Sendable {
  /// What reports call a resolver that has no `name=`.
  enum Label { case name, host, schemeAndHost }

  static let networkFields = ["url", "address", "cacert", "name"]

  /// A scheme ends in `://`.
  var name: String
  /// The fields that it takes, apart from `secrets`.
  var fields = networkFields
  /// The fields that are masked, and may be written `env:NAME` or `file:PATH`.
  var secrets: [String] = []
  var label = Label.name
  /// Whether it takes `address=` though its endpoint is named by an address.
  var hasSeveralAddresses = false
  var make: @Sendable (Spec) throws(Failure) -> Resolver.Kind
}
