// The text of `arcprof top`, for a screen or a pipe.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/analysis/views/rates.h"
#include "tools/formats/report/report.h"

namespace arcprof::formats {

struct TopView {
  std::string metric = "running";
  SortKey order = SortKey::kSelf;
  bool by_thread = false;
  analysis::NameLength names = analysis::NameLength::kShort;
};

class TopTable {
 public:
  // A width of 0 cuts nothing. Throws Error if the process does not record the metric.
  TopTable(const analysis::Rates& rates, const TopView& view, std::size_t width);

  // The process and its state, then any warnings.
  [[nodiscard]] std::vector<std::string> heading() const;
  [[nodiscard]] std::vector<analysis::Rate> in_order(const std::vector<analysis::Rate>& rows) const;
  // The titles, then a line for each row.
  [[nodiscard]] std::vector<std::string> lines(const std::vector<analysis::Rate>& rows) const;
  [[nodiscard]] std::string name_of(FunctionId function) const;

 private:
  [[nodiscard]] std::string rate(const Measure& measure, double value, bool estimated) const;
  [[nodiscard]] bool shows_kinds() const;
  [[nodiscard]] std::string wait_kind_of(const analysis::Rate& row) const;
  [[nodiscard]] std::string threads_of(const analysis::Rate& row) const;

  const analysis::Rates* rates_;
  Measure measure_;
  SortKey order_;
  std::vector<analysis::FunctionName> names_;  // by vertex
  std::size_t width_;
};

}  // namespace arcprof::formats
