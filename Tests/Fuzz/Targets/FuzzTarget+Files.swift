import Base
import COpenSSL
import Connect
import Curl
import HTTPDNS

@testable import IPCurlCLI
@testable import IPDirect
@testable import TLS

extension FuzzTarget {
  static let text = FuzzTarget(
    "text",
    [
      (
        [
          "\u{FEFF}one\r\n\u{FEFF}two\r", Bytes([0xFF, 0xFE, 0x61, 0, 0x3D, 0xD8, 0, 0xDE]),
          Bytes([0, 0x61, 0, 0x0D]),
        ],
        { raw in
          let text = try accepted(TextFile.decode(raw))
          require(!text.array.contains(0) && !text.includes("\r"), "text has no NUL and no CR")
          require(!text.hasPrefix("\u{FEFF}"), "the byte order mark is gone")
        }
      ),
      (
        ["# hosts\n192.0.2.1\tb A.example. # note\n::1 a.example\n"],
        { raw in
          let hosts = HostsFile(text: try accepted(TextFile.decode(raw)), at: "hosts")
          _ = SystemHosts(text: raw).listing(of: try Hostname("a.example"))
          _ = try accepted(hosts.addresses(of: Hostname("a.example")).first)
        }
      ),
      (
        [#"FILE:h2 a.example 443 h2 ::1 8443 "20990101 00:00:00" 0 0"#],
        { _ in
          // The path must exist, or it is not opened.
          let file = AltSvcFile(at: "/dev/null")
          _ = try accepted(file.alternative(to: URL("https://a.example/"), takesHTTP3: true))
        }
      ),
      (
        [#".a.example "20990101 00:00:00""#],
        { line in _ = try accepted(HSTSEntry(line: line)).line }
      ),
      (
        [#"max-age="60"; includeSubDomains"#],
        { header in
          let entry = try accepted(HSTSEntry(host: "a.example", header: header, at: 1_700_000_000))
          require(HSTSEntry(line: entry.line) == entry, "an HSTS entry reads as it was written")
        }
      ),
      (
        ["#HttpOnly_.a.example\tTRUE\t/\tFALSE\t\ta\tb\nSet-Cookie: c=d; Path=/\n"],
        { raw in
          let file = CookieFile(try accepted(TextFile.decode(raw)), at: "jar")
          _ = try accepted(file.text.first)
          require(file.text.hasSuffix("\n"), "libcurl gets whole lines")
        }
      ),
      (
        ["machine a.example login bob password \"b\\n\"\nmacdef m\nx\n\ndefault password d\n"],
        { raw in
          let netrc = try NetrcFile(try accepted(TextFile.decode(raw)), at: "netrc")
          let login = try accepted(netrc.login(for: "a.example", user: "bob"))
          require(login.user == "bob", "a named user gets no other user's login")
        }
      ),
      (
        ["ipcurl-unfinished 1\nsize 10\netag \"a\"\n", "ipcurl-unfinished 1\nunusable\n"],
        { raw in
          let mark = UnfinishedMark(text: raw)
          require(UnfinishedMark(text: mark.text) == mark, "a mark reads as it was written")
        }
      ),
      (
        ["'http://me:pw/x@a.example/;sid=1?token=a&b=c#key=d'."],
        { raw in
          let masked = (raw + " http://me:pw@a.example/?token=t").maskingSecrets
          require(masked.hasSuffix(" http://***@a.example/?token=***"), "no text hides a secret")
        }
      ),
    ])

  static let certificates = FuzzTarget(
    "certificates",
    [
      (
        [
          Bytes(base64: certificate.replacing("\n", with: "")) ?? "", certificate,
          "text\r\n  -----BEGIN CERTIFICATE-----\n\(certificate)\n-----END CERTIFICATE-----\n",
        ].map { "FILE:" + $0 },
        { _ in
          let file = try CertificateFile("file", flag: "--trust")
          _ = file.isPlainPEM
          require((try? file.keyPins())?.isEmpty != true, "a pin file that is read pins something")
          require(!(try file.certificates().isEmpty), "a file that is read holds a certificate")
        }
      ),
      (
        ["-----BEGIN CERTIFICATE-----\n\(certificate)\n-----END CERTIFICATE-----\n"],
        { text in
          guard let index = BundleIndex(text) else { return }
          for certificate in PEMBlock.all(in: text).compactMap(parsedCertificate) {
            let subject = X509_get_subject_name(certificate.raw)
            require(
              index.certificates(withSubject: subject).contains(certificate),
              "a search of a bundle finds each certificate that a full parse finds")
          }
        }
      ),
    ])
}

private func parsedCertificate(_ block: PEMBlock) -> Certificate? {
  MemoryStream.reading(block.der) { d2i_X509_bio($0, nil) }.map(Certificate.init(owning:))
}

/// Self-signed, for `a.example`.
private let certificate: Bytes = """
  MIIBWTCCAQugAwIBAgIUJyVVAqK3hSgfU5XsRzrjchOPTlQwBQYDK2VwMBQxEjAQ
  BgNVBAMMCWEuZXhhbXBsZTAeFw0yNjEyMjUxMjAzNTRaFw0zNjEyMjIxMjAzNTRa
  MBQxEjAQBgNVBAMMCWEuZXhhbXBsZTAqMAUGAytlcAMhAKqkf8B2jECrnlMeKHKa
  Hiev86DGaGAWQG+kYQnm6r5+o28wbTAdBgNVHQ4EFgQU0VB5wf/meRxsngFif5Mf
  1q+zdP8wHwYDVR0jBBgwFoAU0VB5wf/meRxsngFif5Mf1q+zdP8wDwYDVR0TAQH/
  BAUwAwEB/zAaBgNVHREEEzARgglhLmV4YW1wbGWHBMAAAgEwBQYDK2VwA0EAjUYx
  k80KuDWTJm40CRqlYwq2PVy16klHNxyxmnxqKQu7hSIO4T1hSxc30Ir7zApG7Amr
  93wQw+hDutzgdr1oDA==
  """
