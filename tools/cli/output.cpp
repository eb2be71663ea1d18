#include "tools/cli/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include "tools/cli/progress.h"
#include "tools/formats/common/text.h"

namespace arcprof::cli {

void tell(std::string_view message) {
  write_above_progress(fmt::format("arcprof: {}\n", formats::printable(message)));
}

Terminal terminal_for(std::string_view output) {
  return output == kStandardOutput ? terminal_at(STDOUT_FILENO) : Terminal{};
}

}  // namespace arcprof::cli
