// The pages of page/, and the JSON that goes into them. page/types.d.ts describes that data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::formats::page {

// Made at build time, with their scripts and styles inside.
extern const std::string_view kProfile;
extern const std::string_view kDiff;

std::string with_data(std::string_view page, std::string_view json);

// A printable JSON string that cannot end the element it stands in. Tabs stay if `keep_tabs`.
std::string text(std::string_view bytes, bool keep_tabs = false);

// -1 for none.
inline std::int64_t index(profile::Id id) { return id == profile::kNone ? -1 : std::int64_t{id}; }

// A JSON array, kept as text: a tree of values would take several times the memory.
class List {
 public:
  void add(std::string_view json);
  void add(std::int64_t number);
  void add_time(double ns);
  void add_texts(const std::vector<std::string>& texts);

  [[nodiscard]] std::string json() const { return "[" + items_ + "]"; }

 private:
  std::string items_;
};

struct Marks {
  bool present = true;
  bool counted = false;
  bool outermost = false;
  bool self_estimated = false;
  bool total_estimated = false;
  bool below_resolution = false;
};

// What a flame graph knows of each calling context.
class FigureColumns {
 public:
  void add(double self_ns, double wait_ns, double calls, const Marks& marks);

  [[nodiscard]] std::string json() const;

 private:
  List running_;
  List waiting_;
  List calls_;
  List marks_;
};

}  // namespace arcprof::formats::page
