// The entry point behind <arcprof/arcprof.h>.
#pragma once

#include "arcprof/arcprof.h"

extern "C" int arcprof_api(int request, const char* text);
