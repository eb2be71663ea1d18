#include "tools/profile/load/call_sites.h"

#include <algorithm>

namespace arcprof::profile {

void CallSites::add_library_call(Address site, FunctionId callee, Address start,
                                 std::uint64_t size) {
  library_calls_.try_emplace(site, LibraryCall{callee, start, size});
}

void CallSites::add_jump(Address site, const std::string& symbol, FunctionId jumper) {
  jumpers_.try_emplace({site, symbol}, jumper);
}

void CallSites::append(Address site, Address address, SampledFrame frame,
                       std::vector<SampledFrame>& frames) {
  const auto library = library_calls_.find(site);
  if (library != library_calls_.end() && !profile_.functions[frame.function].instrumented) {
    const auto& [callee, start, size] = library->second;
    const bool is_its_code =
        address.module == start.module && (size == 0 || address.offset - start.offset < size);
    const bool is_on_the_way = address.module == site.module && !is_its_code;
    if (is_on_the_way || resolver_.is_stub(address)) return frames.push_back({callee});
    const bool is_namesake =
        profile_.functions[frame.function].symbol == profile_.functions[callee].symbol;
    if (is_its_code || is_namesake) {
      frame.function = callee;
    } else {
      frames.push_back({callee});
    }
  }

  const auto first = std::ssize(frames);
  frames.push_back(frame);
  while (!jumpers_.empty()) {
    const auto jumper = jumpers_.find({site, profile_.functions[frames[first].function].symbol});
    if (jumper == jumpers_.end() ||
        std::ranges::count(frames.begin() + first, frames.end(), jumper->second,
                           &SampledFrame::function) != 0)
      break;
    frames.insert(frames.begin() + first, {jumper->second});
  }
}

}  // namespace arcprof::profile
