// Shortens OpenSSL's start. The linker's --wrap sends the calls of these functions here, and the link
// fails if a later OpenSSL lacks one of them.
#include <stdint.h>
#include <string.h>

// OpenSSL indexes thousands of error texts when it starts. This puts that off until libcurl asks
// for one.
int __real_ossl_err_load_crypto_strings(void);
int __real_ossl_err_load_SSL_strings(void);
void __real_ERR_error_string_n(unsigned long error, char *text, size_t size);

int __wrap_ossl_err_load_crypto_strings(void) { return 1; }
int __wrap_ossl_err_load_SSL_strings(void) { return 1; }

void __wrap_ERR_error_string_n(unsigned long error, char *text, size_t size) {
  // Each returns quickly if its texts are there already.
  __real_ossl_err_load_crypto_strings();
  __real_ossl_err_load_SSL_strings();
  __real_ERR_error_string_n(error, text, size);
}

// OpenSSL pads each algorithm's name with zeros to 64 bytes, and hashes all of that byte by byte.
uint64_t __real_ossl_fnv1a_hash(uint8_t *key, size_t size);

uint64_t __wrap_ossl_fnv1a_hash(uint8_t *key, size_t size) {
  static const uint8_t zeros[8];
  while (size >= sizeof zeros && memcmp(key + size - sizeof zeros, zeros, sizeof zeros) == 0) {
    size -= sizeof zeros;
  }
  return __real_ossl_fnv1a_hash(key, size);
}
