// The static Swift runtime reads the command line from /proc, which is slow and need not be mounted.
// With its function defined here, the linker does not take that code. glibc passes the command line
// to every constructor.

static int argument_count;
static char **argument_list;

__attribute__((constructor)) static void keep_arguments(int count, char **arguments) {
  argument_count = count;
  argument_list = arguments;
}

__attribute__((visibility("hidden"))) char **_swift_stdlib_getUnsafeArgvArgc(int *count) {
  *count = argument_count;
  return argument_list;
}
