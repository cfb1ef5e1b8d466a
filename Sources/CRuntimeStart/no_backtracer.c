#include "no_backtracer.h"

const long _swift_backtraceSettings[64] = {0};

bool _swift_backtrace_isThunkFunction(const char *name) { return false; }
