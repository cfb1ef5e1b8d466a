/// What a process that lasts must watch, because its answers and its idle connections depend on it:
/// the network, the files that say how names are resolved, and whether the machine has slept.
package struct Surroundings {
  /// Far more than can pass between the readings of the two clocks.
  private static let shortestSleep: Seconds = 1

  private let network: String
  private let files: [FileReference]
  /// `Clock.now` stands still while the machine sleeps.
  private let timeSlept: Seconds

  package init(network: String, files: [FileReference], timeSlept: Seconds) {
    self.network = network
    self.files = files
    self.timeSlept = timeSlept
  }

  /// As they are now. `paths` are further files to watch.
  package init(with paths: [Bytes] = []) {
    self.init(
      network: LocalNetwork.identity,
      files: (["/etc/hosts", "/etc/resolv.conf"] + paths).map(FileReference.init),
      timeSlept: Clock.uptime - Clock.now)
  }

  package func differ(from earlier: Surroundings) -> Bool {
    network != earlier.network || files != earlier.files
      || timeSlept - earlier.timeSlept > Self.shortestSleep
  }
}
