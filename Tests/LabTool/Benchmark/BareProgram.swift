import Foundation
import Lab

/// The least that any program on a libcurl can do for the same requests.
enum BareProgram {
  /// The arguments are a `--resolve` entry, a URL, how many times to fetch it, and how many at once.
  private static let source = """
    #include <curl/curl.h>
    #include <stdlib.h>
    #include <unistd.h>

    static const char *url;
    static int started;

    static void start(CURLM *all, CURL *handle) {
      char text[1024];
      snprintf(text, sizeof text, "%s?n=%d", url, ++started);
      curl_easy_setopt(handle, CURLOPT_URL, text);
      curl_multi_add_handle(all, handle);
    }

    int main(int count, char **arguments) {
      if (count != 5) return 2;
      url = arguments[2];
      int total = atoi(arguments[3]);
      CURLM *all = curl_multi_init();
      while (started < atoi(arguments[4])) {
        CURL *handle = curl_easy_init();
        curl_easy_setopt(handle, CURLOPT_RESOLVE, curl_slist_append(NULL, arguments[1]));
        curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(handle, CURLOPT_CAPATH, "\(SystemStore.location)");
        curl_easy_setopt(handle, CURLOPT_PIPEWAIT, 1L);
        curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
        start(all, handle);
      }
      for (int ended = 0, unused; ended < total;) {
        int before = ended;
        curl_multi_perform(all, &unused);
        for (CURLMsg *message; (message = curl_multi_info_read(all, &unused)); ended++) {
          CURL *handle = message->easy_handle;
          if (message->data.result != CURLE_OK) return 1;
          curl_multi_remove_handle(all, handle);
          if (started < total) start(all, handle);
        }
        if (ended == before) curl_multi_poll(all, NULL, 0, 1000, NULL);
      }
      fflush(stdout);
      _exit(0);
    }
    """

  /// - Parameter prefix: Where the static build's libraries are, or `nil` for the system's libcurl.
  static func compile(against prefix: String?) throws -> Client {
    let directory = try Scratch()
    let flags = try prefix.map { prefix in
      let libraries = try Command("\(prefix)/bin/curl-config", "--static-libs").check().out
      return ["-static", "-I\(prefix)/include"]
        + libraries.split(whereSeparator: \.isWhitespace).map(String.init)
        + ["-lunistring"]
    }
    let file = try directory.write("bare.c", source)
    try Command("cc", "-O2", "-o", directory["bare"], file, flags ?? ["-lcurl"]).check()
    return try Client(program: directory["bare"])
  }
}
