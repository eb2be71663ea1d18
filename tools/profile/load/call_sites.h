// What the counted arcs tell about the calls that return to an address. A sampled stack has no
// frame for a function that has jumped on, and knows a library's function only by the code that
// runs. This gives the stack the functions that the program has called.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/profile/load/resolver.h"

namespace arcprof::profile {

// A site is the last byte of a call instruction.
class CallSites {
 public:
  CallSites(const Profile& profile, Resolver& resolver) : profile_(profile), resolver_(resolver) {}

  // `size` is 0 if any code in the module of `start` may be the function's.
  void add_library_call(Address site, FunctionId callee, Address start, std::uint64_t size);
  // Every call of `symbol` that returns to the site has come by a jump from `jumper`.
  void add_jump(Address site, const std::string& symbol, FunctionId jumper);

  // Appends the frame that runs at `address` below the site, after any that are missing.
  void append(Address site, Address address, SampledFrame frame, std::vector<SampledFrame>& frames);

 private:
  struct LibraryCall {
    FunctionId callee;
    Address start;
    std::uint64_t size;
  };

  const Profile& profile_;
  Resolver& resolver_;
  std::map<Address, LibraryCall> library_calls_;
  std::map<std::pair<Address, std::string>, FunctionId> jumpers_;
};

}  // namespace arcprof::profile
