import Base
import COpenSSL

/// A bundle that OpenSSL searches for each CA that it needs, as it does a hashed directory.
package final class SearchedBundle {
  /// Keeps the bundles that have been read, until their files change. A `Dialer` owns it.
  package final class Cache {
    private var known: [Bytes: (file: FileReference, bundle: SearchedBundle?)] = [:]

    package init() {}

    /// `nil` if libcurl is to parse the whole file.
    func bundle(at path: Bytes) -> SearchedBundle? {
      let file = FileReference(path)
      if let entry = known[path], entry.file == file { return entry.bundle }
      let bundle = SearchedBundle(path)
      known[path] = (file, bundle)
      return bundle
    }
  }

  /// A file of only a few certificates is parsed as quickly as it is searched.
  private static let leastSize = 8192

  nonisolated(unsafe) private static let lookupMethod: OpaquePointer? = {
    let method = X509_LOOKUP_meth_new("searched bundle")
    X509_LOOKUP_meth_set_get_by_subject(method) { lookup, type, name, result in
      guard type == X509_LU_X509, let owned = X509_LOOKUP_get_method_data(lookup) else { return 0 }
      let bundle = Unmanaged<SearchedBundle>.fromOpaque(owned).takeUnretainedValue()
      return bundle.load(subject: name, into: X509_LOOKUP_get_store(lookup), first: result) ? 1 : 0
    }
    X509_LOOKUP_meth_set_free(method) { lookup in
      guard let owned = X509_LOOKUP_get_method_data(lookup) else { return }
      Unmanaged<SearchedBundle>.fromOpaque(owned).release()
    }
    return method
  }()

  /// What libcurl gets as its CA path: a directory that cannot exist. libcurl shares a connection or
  /// a store of CAs only among transfers with the same path, so it names the bundle.
  let marker: Bytes
  private let index: BundleIndex

  private init?(_ path: Bytes) {
    guard let status = FileSystem.status(of: path), status.isRegular, status.size >= Self.leastSize,
      let text = try? FileSystem.read(path, limit: TextFile.sizeLimit),
      let index = BundleIndex(text)
    else { return nil }
    self.index = index
    marker = "/dev/null/bundle=" + path.replacing("%", with: "%25").replacing(":", with: "%3A")
  }

  /// `context` is the `SSL_CTX` that libcurl made for one connection. Its store of CAs then owns the
  /// bundle, and may have served other connections.
  package func install(in context: OpaquePointer) {
    guard let lookup = X509_STORE_add_lookup(SSL_CTX_get_cert_store(context), Self.lookupMethod),
      X509_LOOKUP_get_method_data(lookup) == nil
    else { return }
    X509_LOOKUP_set_method_data(lookup, Unmanaged.passRetained(self).toOpaque())
  }

  /// OpenSSL asks only about a subject that is not in the store yet, so this adds all that have it.
  private func load(subject: OpaquePointer?, into store: OpaquePointer?, first: OpaquePointer?)
    -> Bool
  {
    let found = index.certificates(withSubject: subject)
    guard let certificate = found.first,
      found.allSatisfy({ X509_STORE_add_cert(store, $0.raw) == 1 }),
      X509_OBJECT_set1_X509(first, certificate.raw) == 1
    else { return false }
    // OpenSSL expects a borrowed reference, and the store keeps the certificate alive.
    X509_free(certificate.raw)
    return true
  }
}
