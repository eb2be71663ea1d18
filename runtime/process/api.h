// The one entry point behind all of <arcprof/arcprof.h>. That header finds it through an ELF note,
// so a program that uses the API need not link the runtime.
#pragma once

#include "arcprof/arcprof.h"

extern "C" int arcprof_api(int request, const char* text);
