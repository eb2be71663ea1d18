// Reads what one file's arc hooks have counted (arcprof/internal/arc_format.h), and finds the
// caller behind each return address.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "arcprof/internal/arc_format.h"
#include "tools/profile/load/call_sites.h"
#include "tools/profile/load/code_reader.h"

namespace arcprof::profile {

// A constructor or destructor of a whole object is mostly another name for that of a base class.
bool is_alias(std::string_view called, std::string_view defined);

class ArcReader {
 public:
  ArcReader(const CodeReader& code, Interner& interner, Resolver& resolver, RecordIndex& index,
            CallSites& sites)
      : code_(code), interner_(interner), resolver_(resolver), index_(index), sites_(sites) {}

  // Each returns whether the record made sense.
  bool read(const format::Arc& raw, RawRecord& record);
  bool read(const format::ArcTable& raw, RawRecord& record);

  // Adds the arcs to the profile, once all functions are known. Returns how many were damaged.
  // Records from `unread` on may exist, but were not read.
  std::size_t finish(format::Ref unread);
  [[nodiscard]] double hooks_run() const;

 private:
  struct KnownArc {
    Id callee;  // for CodeReader::code()
    Address site;
    Address lender;
    ContextId context;
    bool from_root;
  };
  struct Count {
    const KnownArc* arc;
    ThreadId thread;
    std::uint64_t calls;
  };
  using Counts = std::vector<Count>;

  [[nodiscard]] const Code& callee_of(const Count& count) const {
    return code_.code(count.arc->callee);
  }
  [[nodiscard]] const Function& function(FunctionId id) const {
    return interner_.profile().functions[id];
  }
  [[nodiscard]] bool is_reached_by(const Count& arrival, const std::string& symbol) const;
  bool is_programs_own(const Count& library_call, const Counts& beside);
  void follow_jumps(Address site, Counts& counts);
  void add_library_call(const Count& count, const Counts& beside);
  void add_call(const Count& count);
  void add(const Count& count, FunctionId caller, LocationId site);

  const CodeReader& code_;
  Interner& interner_;
  Resolver& resolver_;
  RecordIndex& index_;
  CallSites& sites_;
  std::vector<KnownArc> arcs_;
  std::map<std::pair<format::Ref, ThreadId>, std::uint64_t> calls_;
  std::size_t first_edge_ = interner_.profile().edges.size();
  // Each context with the hash of a symbol that it calls, sorted. Made when first needed.
  std::optional<std::vector<std::pair<ContextId, std::size_t>>> counted_callees_;
};

}  // namespace arcprof::profile
