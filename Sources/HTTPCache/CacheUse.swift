/// What the HTTP cache did for a hop: `%{http_cache}`.
package enum CacheUse: String, Sendable {
  case hit, revalidated, stale, miss, bypass
}
