// Reads one file's samples, once all of its code and calls are known.
#pragma once

#include "arcprof/internal/snapshot.h"
#include "tools/profile/load/full_stacks.h"
#include "tools/profile/load/tree_reader.h"

namespace arcprof::profile {

class SampleReader {
 public:
  SampleReader(const TreeReader& tree, const RecordIndex& index, Interner& interner,
               Resolver& resolver, const format::FileView& file)
      : tree_(tree),
        index_(index),
        interner_(interner),
        resolver_(resolver),
        file_(file),
        stacks_(index, interner, resolver, file.header().machine),
        first_sample_(interner.profile().samples.size()) {}

  // Returns whether the record made sense.
  bool read(const format::Sample& raw, RawRecord& record);
  bool read(const format::StackChunk& raw, RawRecord& record) {
    return stacks_.read(raw, record.ref);
  }

  // The sample that a record names for its whole stack. None if that makes no sense.
  std::optional<Sample> stack_at(format::Ref ref);

  void finish();

 private:
  bool take_shared_excerpt(format::Ref owner, StackExcerpt& stack);
  bool take_excerpt(Cursor& tail, StackExcerpt& stack);
  [[nodiscard]] bool is_recorded_run() const {
    return interner_.profile().processes.back().run != 0;
  }
  void place(Sample& sample, FunctionId reached) const;

  const TreeReader& tree_;
  const RecordIndex& index_;
  Interner& interner_;
  Resolver& resolver_;
  format::FileView file_;
  FullStacks stacks_;
  std::size_t first_sample_;
  std::size_t excerpt_bytes_ = 0;
};

}  // namespace arcprof::profile
