#include "runtime/modules/light_functions.h"

#include "runtime/base/append_only_map.h"
#include "runtime/modules/functions.h"
#include "runtime/modules/objects.h"

namespace arcprof::runtime {
namespace {

struct LightFunction {
  std::uint64_t start;
  Ref function;

  [[nodiscard]] std::uint64_t hash() const { return hash_of(start); }
};

AppendOnlyMap<LightFunction> light_functions;
bool has_light_functions = false;

LightFunction* light_function_at(std::uint64_t start) {
  return light_functions.find(hash_of(start),
                              [&](const LightFunction& each) { return each.start == start; });
}

}  // namespace

void remember_light_function(const GlobalLock& guard, std::uint64_t start, Ref function) {
  has_light_functions = true;
  if (LightFunction* known = light_function_at(start)) {
    known->function = function;
  } else {
    light_functions.add(guard, {start, function});
  }
}

void import_light_function_at(const GlobalLock& guard, std::uint64_t code) {
  Loaded loaded{};
  if (header->first_ref == 0 || !has_light_functions ||
      !find_loaded(guard, code, Hold::kNone, loaded)) {
    return;
  }
  const CodeRange range = function_around(loaded.unwind_index, code);
  if (const LightFunction* known = light_function_at(range.start))
    import_function(guard, known->function);
}

}  // namespace arcprof::runtime
