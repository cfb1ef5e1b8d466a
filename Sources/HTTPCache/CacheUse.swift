/// What the HTTP cache did for a hop: `%{http_cache}`.
package enum CacheUse: String, Sendable {
  case hit, revalidated, stale, miss, bypass
}

/// Why a hop is made without the cache.
package struct CacheBypass: Error {
  package let reason: String

  package init(reason: String) { self.reason = reason }
}
