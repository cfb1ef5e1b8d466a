import Base
import CCurl

/// The event loop: one libcurl multi handle, with timers and watched descriptors beside its
/// transfers. The multi handle also holds the open connections and libcurl's DNS cache. A
/// `Transport` owns the loop, and one thread runs it.
///
/// Closures run from `run(until:)` and never inside a libcurl callback, so they may add and
/// remove handles. A callback that wants to must go through `post`.
///
/// The user's time limits are on `Clock.now`. Lookups and races are on its own `time`.
package final class EventLoop {
  /// Owns a call that the loop has yet to make. To replace or release it cancels that call.
  package final class Timer {
    fileprivate let number: Int
    private weak var loop: EventLoop?

    fileprivate init(on loop: EventLoop) {
      self.loop = loop
      number = loop.newNumber()
    }

    deinit { loop?.cancel(number) }
  }

  /// What waits to be written to pipes. The loop writes it as they get room.
  package var output: WriteQueues?
  private var raw: UnsafeMutableRawPointer?
  private let idleConnections: Int
  private var transfers: [UnsafeMutableRawPointer: (handle: EasyHandle, done: (Failure?) -> Void)] =
    [:]
  private var timers = TimerList()
  private var runningTimers = TimerList()
  private var listeningTimers = TimerList()
  private var clock = LoopClock(at: Clock.now)
  package private(set) var turn = TurnShare.Turn(started: Clock.now)
  private var drains: [(number: Int, writer: QueuedWriter, drained: () -> Void)] = []
  private var watches: [(number: Int, descriptor: Int32, ready: () -> Void)] = []
  private var lastNumber = 0
  private var hasNewTransfer = false
  private var requests = RequestGathering()

  /// Keeps up to `idleConnections` open for reuse.
  package init(idleConnections: Int) {
    self.idleConnections = idleConnections
    closeConnections()
  }

  deinit {
    for easy in transfers.keys { curl_multi_remove_handle(raw, easy) }
    curl_multi_cleanup(raw)
  }

  package var time: LoopTime { clock.reading(at: Clock.now) }

  package var listeningTime: Seconds { time.listening }

  /// How long the loop has not listened, because the process was stopped, blocked or busy.
  package var lostTime: Seconds { clock.lostTime(at: Clock.now) }

  /// Starts the transfer. The handle stays on the loop, also after `done`, until it is removed.
  package func add(_ handle: EasyHandle, done: @escaping (Failure?) -> Void) throws(Failure) {
    let code = curl_multi_add_handle(raw, handle.raw)
    guard code == CURLM_OK else {
      throw Failure(
        .outOfMemory, "Cannot start a transfer: \(String(cString: curl_multi_strerror(code)))")
    }
    handle.earlierErrorText = nil
    transfers[handle.raw] = (handle, done)
    hasNewTransfer = true
  }

  package func remove(_ handle: EasyHandle) {
    guard let entry = transfers.removeValue(forKey: handle.raw) else { return }
    withExtendedLifetime(entry) { _ = curl_multi_remove_handle(raw, handle.raw) }
  }

  /// Call just before libcurl sends the handle's request. It may then leave together with others.
  package func gatherRequest(of handle: EasyHandle) {
    if transfers.count > 1 { requests.add(handle) }
  }

  /// Wakes the transfers that wait to share a connection. When it turns out to be HTTP/1.1, newer
  /// libcurls keep them waiting until a handle is removed, so this adds and removes one.
  package func wakeWaitingTransfers() {
    guard let idle = try? EasyHandle(), (try? add(idle) { _ in }) != nil else { return }
    remove(idle)
  }

  /// Runs `work` before the loop next waits. Nothing can cancel it.
  package func post(_ work: @escaping () -> Void) { timers.add(newNumber(), at: 0, fire: work) }

  /// The same, unless the timer is released first.
  package func soon(_ work: @escaping () -> Void) -> Timer { at(0, work) }

  package func at(_ time: Seconds, _ fire: @escaping () -> Void) -> Timer {
    newTimer { timers.add($0, at: time, fire: fire) }
  }

  package func after(_ delay: Seconds, _ fire: @escaping () -> Void) -> Timer {
    at(Clock.now + delay, fire)
  }

  /// Fires once, when either clock has reached that time.
  package func at(_ time: LoopTime, _ fire: @escaping () -> Void) -> Timer {
    newTimer { number in
      if time.running < .infinity { runningTimers.add(number, at: time.running, fire: fire) }
      if time.listening < .infinity { listeningTimers.add(number, at: time.listening, fire: fire) }
    }
  }

  /// For the start of one more attempt.
  package func afterRunning(_ delay: Seconds, _ fire: @escaping () -> Void) -> Timer {
    at(LoopTime(running: time.running + delay), fire)
  }

  /// For giving up on a resolver or an address.
  package func afterListening(_ delay: Seconds, _ fire: @escaping () -> Void) -> Timer {
    at(LoopTime(listening: listeningTime + delay), fire)
  }

  /// Calls `ready` once, when the descriptor can be read or has failed.
  package func whenReadable(_ descriptor: Int32, _ ready: @escaping () -> Void) -> Timer {
    newTimer { watches.append(($0, descriptor, ready)) }
  }

  /// Calls `drained` once, when nothing of the writer's is left in a queue.
  package func whenDrained(_ writer: QueuedWriter, _ drained: @escaping () -> Void) -> Timer {
    newTimer { drains.append(($0, writer, drained)) }
  }

  /// Drops the timers and the watches. Returns false if a transfer or a watch was still under way.
  package func dropPendingWork() -> Bool {
    let wasIdle = transfers.isEmpty && watches.isEmpty
    // What their closures hold may cancel others when it is released.
    withExtendedLifetime((timers, runningTimers, listeningTimers, drains, watches)) {
      timers = TimerList()
      runningTimers = TimerList()
      listeningTimers = TimerList()
      drains = []
      watches = []
    }
    return wasIdle
  }

  /// Starts afresh, with no connection and an empty DNS cache. No transfer may be on the loop.
  package func closeConnections() {
    curl_multi_cleanup(raw)
    raw = curl_multi_init()
    _ = ipcurl_multi_set(raw, CURLMOPT_MAXCONNECTS, idleConnections)
  }

  /// Gives no later transfer one of the connections so far. It does nothing before libcurl 8.20.
  package func retireConnections() {
    _ = ipcurl_multi_set(raw, IPCURL_MOPT_NETWORK_CHANGED, IPCURL_MNWC_CLEAR_CONNS)
  }

  /// Drives everything until `isFinished`, or until a signal asks us to stop.
  package func run(until isFinished: () -> Bool) {
    while !isFinished(), !Signals.wasInterrupted {
      hasNewTransfer = false
      advanceTransfers()
      reportFinishedTransfers()
      fireTimers()
      reportDrainedWriters()
      guard !isFinished(), !Signals.wasInterrupted else { return }
      // A stream of new transfers must not starve the watches.
      if !hasNewTransfer || !watches.isEmpty || output?.backlogged.isEmpty == false {
        wait()
      } else {
        let now = Clock.now
        recordWait(from: now, to: now, limit: 0)
      }
    }
  }

  private func advanceTransfers() {
    var running: Int32 = 0
    output?.isGathering = transfers.count > 1
    curl_multi_perform(raw, &running)
    requests.send()
    output?.endGathering()
  }

  private func newNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  private func newTimer(adding add: (_ number: Int) -> Void) -> Timer {
    let timer = Timer(on: self)
    add(timer.number)
    return timer
  }

  private func cancel(_ number: Int) {
    let call =
      timers.remove(number) ?? removeLoopTimer(number)
      ?? watches.lastIndex { $0.number == number }.map { watches.remove(at: $0).ready }
      ?? drains.lastIndex { $0.number == number }.map { drains.remove(at: $0).drained }
    // It is released only now, because what it holds may cancel others.
    withExtendedLifetime(call) {}
  }

  private func removeLoopTimer(_ number: Int) -> (() -> Void)? {
    let running = runningTimers.remove(number)
    return listeningTimers.remove(number) ?? running
  }

  private func reportFinishedTransfers() {
    var waiting: Int32 = 0
    while let message = curl_multi_info_read(raw, &waiting)?.pointee {
      guard message.msg == CURLMSG_DONE, let easy = message.easy_handle, let entry = transfers[easy]
      else { continue }
      entry.done(entry.handle.failure(for: message.data.result))
    }
  }

  private func fireTimers() {
    let now = Clock.now
    let time = clock.reading(at: now)
    while !Signals.wasInterrupted, let fire = takeTimer(dueAt: now, time) { fire() }
  }

  private func takeTimer(dueAt now: Seconds, _ time: LoopTime) -> (() -> Void)? {
    if let number = timers.first(dueAt: now) { return timers.remove(number) }
    let number =
      runningTimers.first(dueAt: time.running) ?? listeningTimers.first(dueAt: time.listening)
    return number.flatMap(removeLoopTimer)
  }

  private func reportDrainedWriters() {
    while let index = drains.firstIndex(where: \.writer.isDrained) {
      drains.remove(at: index).drained()
    }
  }

  private func waitLimit(at now: Seconds) -> Seconds {
    guard !hasNewTransfer else { return 0 }
    let time = clock.reading(at: now)
    let untilTimer = timers.nextDue.map { $0 - now } ?? 1
    let untilRunning = runningTimers.nextDue.map { $0 - time.running } ?? 1
    let untilListening = listeningTimers.nextDue.map { $0 - time.listening } ?? 1
    let isTiming = runningTimers.nextDue != nil || listeningTimers.nextDue != nil
    return max(
      0, min(untilTimer, untilRunning, untilListening, isTiming ? LoopClock.longestWait : 1))
  }

  private func recordWait(from start: Seconds, to end: Seconds, limit: Seconds) {
    clock.recordWait(from: start, to: end, limit: limit)
    turn = turn.next(endedAt: start, startingAt: end, transfers: transfers.count)
  }

  private func wait() {
    let start = Clock.now
    let limit = waitLimit(at: start)
    let numbers = watches.map(\.number)
    let queues = output?.backlogged ?? []
    var descriptors =
      watches.map { curl_waitfd(fd: $0.descriptor, events: Int16(CURL_WAIT_POLLIN), revents: 0) }
      + queues.map { curl_waitfd(fd: $0.descriptor, events: Int16(CURL_WAIT_POLLOUT), revents: 0) }
    curl_multi_poll(
      raw, &descriptors, UInt32(descriptors.count), Int32(limit.wholeMilliseconds), nil)
    recordWait(from: start, to: Clock.now, limit: limit)
    for queue in queues { queue.flush() }
    // `curl_multi_poll` returns on an error or a hang-up without reporting it, so poll each again.
    for number in numbers {
      guard let index = watches.firstIndex(where: { $0.number == number }),
        File.isReadable(watches[index].descriptor)
      else { continue }
      watches.remove(at: index).ready()
    }
  }
}
