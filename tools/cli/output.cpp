#include "tools/cli/output.h"

#include <fmt/core.h>

#include "tools/cli/progress.h"
#include "tools/formats/common/text.h"

namespace arcprof::cli {

void tell(std::string_view message) {
  write_above_progress(fmt::format("arcprof: {}\n", formats::printable(message)));
}

}  // namespace arcprof::cli
