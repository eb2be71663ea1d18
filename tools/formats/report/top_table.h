// The text of `arcprof top`, for a screen or a pipe.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/analysis/views/names.h"
#include "tools/analysis/views/rates.h"

namespace arcprof::formats {

class TopTable {
 public:
  // A width of 0 cuts nothing.
  TopTable(const analysis::Activity& activity, analysis::NameLength length, std::size_t width);

  // The process and its state, then any warnings.
  [[nodiscard]] std::vector<std::string> heading() const;
  [[nodiscard]] std::string titles(analysis::RateOrder order) const;
  [[nodiscard]] std::string row(const analysis::Rates& rates) const;
  [[nodiscard]] std::string name_of(profile::Id function) const;

 private:
  [[nodiscard]] std::string line(const std::string& figures, const std::string& thread,
                                 const std::string& object, const std::string& function) const;
  [[nodiscard]] std::string threads_of(const analysis::Rates& rates) const;

  const analysis::Activity* activity_;
  std::vector<analysis::FunctionName> names_;  // by function
  std::size_t width_;
  std::size_t object_columns_ = 0;
  std::size_t thread_columns_ = 0;
};

}  // namespace arcprof::formats
