#include "tools/cli/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include "tools/formats/text.h"

namespace arcprof::cli {

void tell(std::string_view message) {
  formats::write_all(STDERR_FILENO, fmt::format("arcprof: {}\n", formats::printable(message)));
}

}  // namespace arcprof::cli
