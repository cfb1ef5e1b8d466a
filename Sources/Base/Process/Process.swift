import CSystem
import Glibc

/// This process.
package enum Process {
  /// Ends it without the libraries' exit handlers, which take a twentieth of a short run. ipcurl
  /// leaves no output in their buffers, so nothing is lost.
  package static func exit(code: Int32) -> Never { _exit(code) }

  /// Copies the process, and returns true in the copy. The copy is not a child of this process and
  /// has a session of its own, so no `wait` and no signal of a terminal reaches it. Call it before
  /// any thread has started.
  package static func forkDetached() throws(SystemError) -> Bool {
    let child = try SystemError.retrying(ipcurl_fork)
    guard child != 0 else {
      setsid()
      let copy = ipcurl_fork()
      if copy != 0 { _exit(copy < 0 ? errno : 0) }
      return true
    }
    var status: Int32 = 0
    // This fails if SIGCHLD is ignored, and the child has then ended too.
    _ = try? SystemError.retrying { waitpid(child, &status, 0) }
    guard status == 0 else { throw SystemError(number: status >> 8) }
    return false
  }

  /// Turns the process into another program, which is searched for in `PATH`. It returns only if that
  /// fails.
  ///
  /// - Parameter words: Its command line, from the name that it is called by.
  package static func replace(with program: Bytes, words: [Bytes], environment: Environment)
    -> SystemError
  {
    func list(_ items: [Bytes]) -> [UnsafeMutablePointer<CChar>?] {
      items.map { $0.withCString { strdup($0) } } + [nil]
    }
    Signals.restoreWriteSignals()
    _ = program.withCString { execvpe($0, list(words), list(environment.entries)) }
    defer { Signals.ignoreWriteSignals() }
    return .last
  }

  /// The static build's libraries that libcurl does not name, as `NAME/VERSION`. `nil` in the usual build.
  package static var staticLibraries: String? {
    ipcurl_linked_libraries().map(String.init(cString:))
  }

  package static var number: Int32 { getpid() }

  package static var userNumber: Int { Int(geteuid()) }

  /// The file of the program that is running.
  package static var programPath: Bytes {
    FileSystem.target(ofLink: "/proc/self/exe")
      ?? FileSystem.resolved(Bytes(cString: ipcurl_executed_path()))
  }

  package static func kill(_ process: Int32) {
    if process > 0, process != getpid() { Glibc.kill(process, SIGKILL) }
  }

  /// Gives up the descriptors that the process inherited, but for those streams. Otherwise it would
  /// keep its caller's pipes open. ipcurl's own descriptors are all close-on-exec.
  package static func releaseInheritedDescriptors(keeping streams: [File]) {
    for stream in [File.standardInput, .standardOutput, .standardError]
    where !streams.contains(where: { $0 === stream }) {
      if let null = try? File("/dev/null", .read) { dup2(null.descriptor, stream.descriptor) }
    }
    for descriptor in otherDescriptors where fcntl(descriptor, F_GETFD) & FD_CLOEXEC == 0 {
      close(descriptor)
    }
  }

  /// All that are open, but for the standard streams.
  static var otherDescriptors: [Int32] {
    FileSystem.names(in: "/proc/self/fd").compactMap { Int32($0.string) }.filter { $0 > 2 }
  }

  /// Lets the process open as many files as it may, and returns that number.
  package static func raiseOpenFileLimit() -> Int {
    let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
    var limit = rlimit()
    getrlimit(resource, &limit)
    var raised = rlimit(rlim_cur: limit.rlim_max, rlim_max: limit.rlim_max)
    return Int(clamping: setrlimit(resource, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur)
  }
}
