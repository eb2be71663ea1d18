// The places in the source that a page refers to, and the text around them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/formats/html/html_page.h"

namespace arcprof::formats::page {

class Sources {
 public:
  Sources(const profile::Profile& profile, const ExportOptions& options)
      : profile_(profile), options_(options), index_of_(profile.locations.size(), kNone) {}

  // These give an index into the page's locations, or -1 if the place is unknown.
  std::int64_t start_of(const profile::Function& function);
  std::int64_t place_in(const profile::Function& function, LocationId location);

  // Reads the files, and warns of those that the user is likely to want and that are in doubt.
  void write(Json& json) const;

 private:
  struct File {
    Id index = kNone;
    std::set<std::uint32_t> lines{};
    bool instrumented = false;
  };

  struct Frame {
    std::string inlined;
    Id file;
    std::uint32_t line;
  };

  Id add(const profile::Location& frames, bool instrumented);

  const profile::Profile& profile_;
  const ExportOptions& options_;
  List<LocationId, Id> index_of_;
  std::vector<std::vector<Frame>> locations_;
  std::map<std::string, File> files_;
};

}  // namespace arcprof::formats::page
