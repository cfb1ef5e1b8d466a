// Keeps the Swift runtime's backtracer out of the release binaries.
//
// At start the backtracer searches for a program named swift-backtrace, which it runs on a crash or
// on Ctrl-\. For a binary that was started from the PATH, it searches the working directory.
//
// The rest of the static runtime refers to these two symbols of the backtracer. With them defined
// here, the linker does not take its object file, and so not its start-up code. If a later runtime
// needs more of that file, the link fails on the duplicate symbols.
#pragma once
#include <stdbool.h>

// Larger than the runtime's struct. Zero in its "enabled" field means off.
__attribute__((visibility("hidden"))) extern const long _swift_backtraceSettings[64];

// swiftrt.o takes its address only to have the backtracer linked. Nothing calls it.
__attribute__((visibility("hidden"))) bool _swift_backtrace_isThunkFunction(const char *name);
