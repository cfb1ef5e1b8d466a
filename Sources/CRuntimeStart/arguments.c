// The static Swift runtime can read the command line only from /proc, which need not be mounted.
// glibc passes it to every constructor.

void _swift_stdlib_overrideUnsafeArgvArgc(char **arguments, int count);

__attribute__((constructor)) static void pass_arguments_to_swift(int count, char **arguments) {
  _swift_stdlib_overrideUnsafeArgvArgc(arguments, count);
}
