import Base
import Testing

struct SecretsTests {
  @Test(arguments: [
    ("http://me:pw@host/", "http://***@host/"),
    ("in 'http://me:pw/x@host': bad", "in 'http://***@host': bad"),
    ("https://token@host", "https://***@host"),
    ("http://me:p@ss#1@host:80/", "http://***@host:80/"),
    ("'me:pw@host' is no name", "'***@host' is no name"),
    ("https://a/?q=1&Token=abc&x=y", "https://a/?q=1&Token=***&x=y"),
    ("to 'https://a/?api_key=a;b#c', and", "to 'https://a/?api_key=***', and"),
    (
      "https://a/?X-Amz-Credential=a&X-Amz-Signature=b",
      "https://a/?X-Amz-Credential=***&X-Amz-Signature=***"
    ),
    ("/next#access_token=abc&state=1", "/next#access_token=***&state=1"),
    ("/cart;jsessionid=abc?page=2", "/cart;jsessionid=***?page=2"),
    ("https://a/?next=/b?password=c", "https://a/?next=/b?password=***"),
  ])
  func secretsAreMaskedOnce(text: Bytes, masked: Bytes) {
    #expect(text.maskingSecrets == masked)
    #expect(masked.maskingSecrets == masked)
  }

  @Test(arguments: [
    "https://host:8443/@scope/name", "https://host/u/me@example.com?to=you@example.com",
    "https://[::1]:8443/a@b", "write to me@example.com", "-d @file",
    "https://a/?author=b&keyword=c",
    "https://a/?token=", "key=value", "is it? yes",
  ])
  func otherTextStays(text: Bytes) { #expect(text.maskingSecrets == text) }

  @Test func failureHoldsNone() {
    var failure = Failure(.usage, "see http://a/?sig=1", details: ["http://me:pw@a"])
    #expect(failure.message == "see http://a/?sig=***")
    #expect(failure.details == ["http://***@a"])
    failure.message += " and http://b/?key=2"
    #expect(failure.message == "see http://a/?sig=*** and http://b/?key=***")
  }
}
