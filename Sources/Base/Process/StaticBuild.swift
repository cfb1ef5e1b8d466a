import CSystem

/// The build that `make static` links from the same objects as the usual one.
package enum StaticBuild {
  /// The libraries in it that libcurl does not name, as `NAME/VERSION`. `nil` in the usual build.
  package static var libraries: String? { ipcurl_linked_libraries().map { String(cString: $0) } }
}
