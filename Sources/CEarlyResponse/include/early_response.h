// Keeps libcurl 7.88 from losing an HTTP/2 response that comes before its request has been sent whole.
//
// A server ends such a stream with a reset that has no error (RFC 9113, 8.1), and that libcurl drops
// what it has read together with any reset. It has no option against that. So ipcurl defines the function
// of nghttp2 by which libcurl asks to hear of frames, which the loader then prefers, and does not tell it
// of such a reset. libcurl still learns that the stream has closed.
//
// Nothing here is called from Swift. The static build leaves it out.
#pragma once
