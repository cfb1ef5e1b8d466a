// The HTTP/1 parser. Only ProxyServer imports this.
#pragma once
#include <http_parser.h>

// Swift cannot import an array of structs that have no name.
typedef struct {
  int start, end;
} ipcurl_span;
static inline ipcurl_span ipcurl_url_span(struct http_parser_url url,
                                          enum http_parser_url_fields field) {
  int start = url.field_data[field].off;
  return (ipcurl_span){start, start + url.field_data[field].len};
}
