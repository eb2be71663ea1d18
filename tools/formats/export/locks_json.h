#pragma once

#include "tools/formats/common/results.h"
#include "tools/support/json.h"

namespace arcprof::formats {

// The member "locks" of `export json`. It is left out unless they were recorded.
void put_locks(Json& json, const Results& results);

}  // namespace arcprof::formats
