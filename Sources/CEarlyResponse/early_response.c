#define _GNU_SOURCE
#include "early_response.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <nghttp2/nghttp2.h>

static nghttp2_on_frame_recv_callback tell_libcurl;

static int receive_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context) {
  if (frame->hd.type == NGHTTP2_RST_STREAM && frame->rst_stream.error_code == NGHTTP2_NO_ERROR) {
    // ipcurl does not link nghttp2, which a libcurl need not have.
    int (*has_response_ended)(nghttp2_session *, int32_t) =
        dlsym(RTLD_NEXT, "nghttp2_session_get_stream_remote_close");
    if (has_response_ended(session, frame->hd.stream_id) == 1) return 0;
  }
  return tell_libcurl(session, frame, context);
}

void nghttp2_session_callbacks_set_on_frame_recv_callback(nghttp2_session_callbacks *callbacks,
                                                          nghttp2_on_frame_recv_callback callback) {
  void (*set)(nghttp2_session_callbacks *, nghttp2_on_frame_recv_callback) = dlsym(RTLD_NEXT, __func__);
  // libcurl 8.1 has rewritten that code, and has a second callback, for proxies.
  if (curl_version_info(CURLVERSION_NOW)->version_num < 0x080100) {
    tell_libcurl = callback;
    callback = receive_frame;
  }
  set(callbacks, callback);
}
