#pragma once

#include <string>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

// Schema 1, as docs/json.md describes it. Fields may be added, but never changed or removed.
std::string json(const Results& results);

}  // namespace arcprof::formats
