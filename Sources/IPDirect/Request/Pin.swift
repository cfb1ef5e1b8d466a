import Base

/// What `--ip` gives for the URL's host.
package struct Pin {
  package var addresses: [IPAddress]
  /// Their addresses are looked up, and used with the others.
  package var names: [Hostname] = []

  package init(_ addresses: [IPAddress] = []) { self.addresses = addresses }

  package var isEmpty: Bool { addresses.isEmpty && names.isEmpty }
}
