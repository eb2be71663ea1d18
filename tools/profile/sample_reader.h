// Reads one file's samples, once all of its code and calls are known.
#pragma once

#include "tools/profile/tree_reader.h"

namespace arcprof::profile {

class SampleReader {
 public:
  SampleReader(const TreeReader& tree, const RecordIndex& index, Catalog& catalog,
               Resolver& resolver)
      : tree_(tree), index_(index), catalog_(catalog), resolver_(resolver) {}

  // Returns whether the record made sense.
  bool read(const format::Sample& raw, RawRecord& record);

 private:
  bool take_excerpt(Cursor& tail, Snapshot& snapshot);
  void place(Sample& sample, Id reached) const;

  const TreeReader& tree_;
  const RecordIndex& index_;
  Catalog& catalog_;
  Resolver& resolver_;
  std::size_t excerpt_bytes_ = 0;
};

}  // namespace arcprof::profile
