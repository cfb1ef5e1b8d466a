import Base
import Curl
import Glibc
import TLS

@_silgen_name("LLVMFuzzerRunDriver")
private func runFuzzer(
  _ count: UnsafeMutablePointer<Int32>,
  _ arguments: UnsafeMutablePointer<UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>>,
  _ test: @convention(c) (UnsafeRawPointer?, Int) -> Int32
) -> Int32

// Without FUZZ_TARGET, lists the targets. With it, writes the seeds to ./corpus and runs libFuzzer,
// which takes the arguments.
guard let target = FuzzTarget.chosen else {
  for target in FuzzTarget.all { print(target.name) }
  exit(Environment()["FUZZ_TARGET"] == nil ? 0 : 2)
}

try Libcurl.start(with: OpenSSL.version)
try StandInFiles.prepare()
try FileSystem.createDirectories("corpus", permissions: 0o700)
for (index, seed) in target.seeds.enumerated() {
  // A seed that is refused would leave the fuzzer at the parser's door.
  do { try target.run(seed) } catch { fatalError("seed \(index) is refused: \(error)") }
  try File("corpus/seed-\(index)", .truncate).write(seed)
}

var (count, arguments) = (CommandLine.argc, CommandLine.unsafeArgv)
exit(
  runFuzzer(&count, &arguments) { start, count in
    try? FuzzTarget.chosen?.run(Bytes(UnsafeRawBufferPointer(start: start, count: count)))
    return 0
  })
