import Foundation

/// A running program. Foundation's `Process` cannot pass arguments that are not UTF-8.
package final class Subprocess {
  package let id: pid_t
  private let command: Command
  private let started: DispatchTime
  private let outputs: [Int32]

  init(_ command: Command) throws {
    self.command = command
    let input = try Self.open(command.input)
    let (output, errors) = (try GNU.pipe(), try GNU.pipe())
    defer { for end in [input, output.writing, errors.writing] { close(end) } }
    outputs = [output.reading, errors.reading]
    (id, started) = try Self.spawn(
      command, standardStreams: [input, output.writing, errors.writing])
  }

  package func signal(_ number: Int32) { kill(id, number) }

  /// Takes the next line of its standard output, without the line end.
  package func readLine() throws -> String {
    var watched = pollfd(fd: outputs[0], events: Int16(POLLIN), revents: 0)
    var (line, byte) = (Data(), UInt8(0))
    while poll(&watched, 1, Int32(command.allowedTime * 1000)) > 0, read(outputs[0], &byte, 1) == 1
    {
      guard byte != 10 else { return line.text }
      line.append(byte)
    }
    throw LabError("no line came from \(command): \(try wait())")
  }

  /// Collects the output until the program ends. Throws if it outlasts its limit.
  package func wait() throws -> Outcome {
    defer { for end in outputs { close(end) } }
    var watched = outputs.map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
    var collected = [Data(), Data()]
    let buffer = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: 65536)
    defer { buffer.deallocate() }
    while watched.contains(where: { $0.fd >= 0 }), elapsed < command.allowedTime {
      guard poll(&watched, 2, 100) > 0 else { continue }
      for index in watched.indices where watched[index].revents != 0 {
        let count = read(watched[index].fd, buffer.baseAddress, buffer.count)
        if count > 0 {
          collected[index].append(UnsafeBufferPointer(rebasing: buffer[..<count]))
        }
        if count == 0 { watched[index].fd = -1 }
      }
    }
    var status: Int32 = 0
    while waitpid(id, &status, WNOHANG) == 0 {
      guard elapsed < command.allowedTime else {
        kill(-id, SIGKILL)
        waitpid(id, &status, 0)
        throw LabError("killed after \(command.allowedTime) s: \(command)\n\(collected[1].text)")
      }
      usleep(20)
    }
    let signal = Int(status & 0x7f)
    return Outcome(
      code: signal == 0 ? Int(status >> 8 & 0xff) : -signal, output: collected[0],
      errors: collected[1], seconds: elapsed)
  }

  private var elapsed: TimeInterval {
    Double(DispatchTime.now().uptimeNanoseconds - started.uptimeNanoseconds) / 1e9
  }

  private static func open(_ input: Command.Input) throws -> Int32 {
    switch input {
    case .file(let path):
      let descriptor = Glibc.open(path, O_RDONLY | O_CLOEXEC)
      guard descriptor >= 0 else { throw LabError.system(path) }
      return descriptor
    case .pipe(let data):
      let ends = try GNU.pipe()
      GNU.prepareProcess
      Thread.detachNewThread {
        // A program may rightly end without reading its input.
        try? FileHandle(fileDescriptor: ends.writing).write(contentsOf: data)
        close(ends.writing)
      }
      return ends.reading
    }
  }

  /// Starts the program in a process group of its own, with every signal at its default. The time
  /// leaves out the preparations, which would count for much beside a short program.
  static func spawn(_ command: Command, standardStreams: [Int32]) throws -> (
    id: pid_t, started: DispatchTime
  ) {
    GNU.prepareProcess
    let path = try Command.locate(command.words[0].text)
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    for (number, descriptor) in standardStreams.enumerated() {
      posix_spawn_file_actions_adddup2(&actions, descriptor, Int32(number))
    }
    // Foundation opens files without close-on-exec.
    _ = GNU.addClosingFrom(&actions, Int32(standardStreams.count))
    if let directory = command.directory { _ = GNU.addChangeOfDirectory(&actions, directory) }

    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var signals = sigset_t()
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigfillset(&signals)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    posix_spawnattr_setflags(
      &attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP))

    let arguments = command.words.map { strdup($0.map(CChar.init(truncatingIfNeeded:)) + [0]) }
    let environment = command.environment.map { strdup("\($0.key)=\($0.value)") }
    defer { for string in arguments + environment { free(string) } }
    var id: pid_t = 0
    let started = DispatchTime.now()
    errno = posix_spawn(&id, path, &actions, &attributes, arguments + [nil], environment + [nil])
    guard errno == 0 else { throw LabError.system(path) }
    return (id, started)
  }
}
