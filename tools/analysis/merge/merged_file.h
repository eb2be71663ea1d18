// What `arcprof merge` writes; docs/merged-format.md describes it. Whatever grows with the number
// of processes is written and read one record at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tools/analysis/merge/merged_process.h"
#include "tools/analysis/merge/tree_sum.h"
#include "tools/profile/file/merged_records.h"
#include "tools/profile/model/interner.h"

namespace arcprof::analysis {

class MergedWriter {
 public:
  explicit MergedWriter(profile::Sink sink) : records_(std::move(sink)) {}

  // Ids are those of the names that finish() gets.
  void add(const MergedProcess& process);
  void add(const profile::Warning& warning);
  void finish(const profile::Interner& names, const MergedTree& tree);

 private:
  profile::RecordWriter records_;
};

class MergedReader {
 public:
  // Checks the whole file, and throws Error for any damage. Otherwise adds its metrics, functions
  // and places to `names`, whose ids it then uses.
  MergedReader(const std::filesystem::path& file, profile::Interner& names);

  [[nodiscard]] MergedTree& tree() { return tree_; }

  // Each thread's program is that of some process.
  void read_rest(const std::function<void(MergedProcess)>& use_process,
                 const std::function<void(profile::Warning)>& use_warning);

 private:
  profile::RecordReader records_;
  MergedTree tree_;
  Renumbering ids_;
  std::size_t rest_ = 0;  // how many processes and warnings read_rest() has to find
};

}  // namespace arcprof::analysis
