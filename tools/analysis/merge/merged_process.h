// One process in a merged file. It has a record of its own, which one about its metrics precedes.
#pragma once

#include <optional>
#include <string>

#include "tools/analysis/tree/call_tree.h"
#include "tools/profile/file/merged_records.h"

namespace arcprof::analysis {

struct MergedProcess {
  profile::Process process;
  std::uint64_t samples = 0;  // that its times rest on
  double cpu_ns = 0;
  std::string ending_warning;  // which a later image of the process may disprove
  ProcessFigures figures;      // only if it has a rank
};

profile::Fields metric_fields(const MergedProcess& process);
profile::Fields process_fields(const MergedProcess& process);

class ProcessReader {
 public:
  void take_metrics(profile::RecordReader& in);
  void take_lock(profile::RecordReader& in);
  MergedProcess take_process(profile::RecordReader& in);

 private:
  std::optional<MergedProcess> next_;  // none if an older release left its metrics out
};

}  // namespace arcprof::analysis
