// The link that a compiler's command would run. Options have many spellings, and also come from
// configuration files and specs, so the compiler is asked with -### rather than second-guessed.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/wrapper/invocation.h"

namespace arcprof::wrapper {

struct LinkStep {
  enum class Result : std::uint8_t { kObject, kLibrary, kDynamicExecutable, kStaticExecutable };

  Words command;  // the linker and its arguments
  int llvm = 0;   // the compiler's major version; 0 for GCC
  Result result = Result::kObject;

  // Hooks and the runtime both need the C library.
  [[nodiscard]] bool is_freestanding_program() const;
};

// Nothing if the command stops before a link, or if the compiler refuses it.
std::optional<LinkStep> find_link_step(const Words& compiler, const Invocation& invocation);

// The linker's option that loads the pass for link-time optimisation, to be followed by the path.
// Empty if this linker cannot. For mold it also sets a variable in this process's environment.
std::string prepare_to_load_pass(const LinkStep& step);

}  // namespace arcprof::wrapper
