// Reads one file's samples, once all of its code and calls are known.
#pragma once

#include "arcprof/internal/snapshot.h"
#include "tools/profile/load/full_stacks.h"
#include "tools/profile/load/tree_reader.h"

namespace arcprof::profile {

class SampleReader {
 public:
  SampleReader(const TreeReader& tree, const RecordIndex& index, Interner& interner,
               Resolver& resolver, CallSites& sites, const format::FileView& file)
      : tree_(tree),
        index_(index),
        interner_(interner),
        resolver_(resolver),
        sites_(sites),
        file_(file),
        stacks_(index, interner, resolver, sites, file.header().machine),
        first_sample_(interner.profile().samples.size()) {}

  // Returns whether the record made sense.
  bool read(const format::Sample& raw, RawRecord& record);
  bool read(const format::StackChunk& raw, RawRecord& record) {
    return stacks_.read(raw, record.ref);
  }

  // The sample that a record names for its whole stack. None if that makes no sense.
  std::optional<Sample> stack_at(format::Ref ref);
  FullStacks& stacks() { return stacks_; }

  // `arc_hooks` is how often the process has run one.
  void finish(double arc_hooks);

 private:
  bool take_shared_excerpt(format::Ref owner, StackExcerpt& stack);
  bool take_excerpt(Cursor& tail, StackExcerpt& stack);
  [[nodiscard]] bool has_full_stacks() const {
    const Process& process = interner_.profile().processes.back();
    return process.run != 0 || process.has_light_code;
  }
  void take_out_arc_hooks(double runs);
  void place(Sample& sample, FunctionId reached) const;

  const TreeReader& tree_;
  const RecordIndex& index_;
  Interner& interner_;
  Resolver& resolver_;
  CallSites& sites_;
  format::FileView file_;
  FullStacks stacks_;
  std::size_t first_sample_;
  std::vector<std::size_t> in_arc_hooks_;  // among the profile's samples
  std::size_t excerpt_bytes_ = 0;
};

}  // namespace arcprof::profile
