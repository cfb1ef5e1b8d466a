// OpenSSL, with functions in place of the macros that Swift cannot import.
#pragma once
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/pkcs7.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdbool.h>

static inline STACK_OF(X509) *ipcurl_pkcs7_certificates(PKCS7 *bundle) {
  return PKCS7_type_is_signed(bundle) && bundle->d.sign ? bundle->d.sign->cert : NULL;
}
static inline long ipcurl_set_server_name(SSL *session, const char *name) {
  return SSL_set_tlsext_host_name(session, name);
}
static inline long ipcurl_set_signature_algorithms(SSL_CTX *context, const char *list) {
  return SSL_CTX_set1_sigalgs_list(context, list);
}
static inline int ipcurl_set_retry_verify(SSL *session) { return SSL_set_retry_verify(session); }
// Whether the oldest error in the queue is more than the end of the connection.
static inline bool ipcurl_has_protocol_error(void) {
  unsigned long error = ERR_peek_error();
  return error != 0 && !ERR_SYSTEM_ERROR(error) &&
         ERR_GET_REASON(error) != SSL_R_UNEXPECTED_EOF_WHILE_READING;
}
