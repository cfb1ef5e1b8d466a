import Base

extension Preset {
  func provider(_ spec: Spec) throws(Failure) -> DoHProvider {
    let location = try spec.location(ServiceLocation(endpoint: endpoint, path: Self.path))
    return try DoHProvider(spec, at: location)
  }
}

extension Service {
  static func preset(_ preset: Preset) -> Service {
    Service(name: preset.name, fields: dohFields) { spec throws(Failure) in
      .network(try preset.provider(spec))
    }
  }
}
