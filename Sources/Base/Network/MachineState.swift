/// What a process that lasts must watch, because its answers and its idle connections depend on it:
/// the network, the files that say how names are resolved, and whether the machine has slept.
package struct MachineState {
  /// Far more than can pass between the readings of the two clocks.
  private static let shortestSleep: Seconds = 1

  let network: String
  let files: [FileReference]
  /// `Clock.now` stands still while the machine sleeps.
  let timeSlept: Seconds
}

extension MachineState {
  /// As they are now. `paths` are further files to watch.
  package init(with paths: [Bytes] = []) {
    self.init(
      network: LocalNetwork.identity,
      files: (["/etc/hosts", "/etc/resolv.conf"] + paths).map(FileReference.init),
      timeSlept: Clock.uptime - Clock.now)
  }

  package func differs(from earlier: MachineState) -> Bool {
    network != earlier.network || files != earlier.files
      || timeSlept - earlier.timeSlept > Self.shortestSleep
  }
}
