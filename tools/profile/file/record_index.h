// What each record of one file became, by its Ref.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "arcprof/internal/format.h"
#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// Left out on purpose, as part of the runtime. Like kNone, it is above every real id.
inline constexpr Id kDropped = kNone - 1;

class RecordIndex {
 public:
  explicit RecordIndex(format::Ref first) : first_(first) {}

  void add(format::Ref ref, format::Kind kind, std::size_t id) {
    const std::size_t unit = ref - first_;
    if (unit / kPageSize >= pages_.size()) pages_.resize(unit / kPageSize + 1);
    std::unique_ptr<Page>& page = pages_[unit / kPageSize];
    if (!page) page = std::make_unique<Page>();
    (*page)[unit % kPageSize] = {kind, static_cast<Id>(id)};
  }

  // kNone unless a record of that kind starts there, and made sense.
  template <typename ItemId = Id>
  [[nodiscard]] ItemId find(format::Ref ref, format::Kind kind) const {
    const std::size_t unit = ref - first_;
    if (ref < first_ || unit / kPageSize >= pages_.size() || !pages_[unit / kPageSize])
      return kNone;
    const Entry& entry = (*pages_[unit / kPageSize])[unit % kPageSize];
    return entry.kind == kind ? ItemId(entry.id) : kNone;
  }

 private:
  struct Entry {
    format::Kind kind = format::Kind::kPrivate;
    Id id = kNone;
  };
  // In pages, so that a huge record costs no memory.
  static constexpr std::size_t kPageSize = 512;
  using Page = std::array<Entry, kPageSize>;

  format::Ref first_;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace arcprof::profile
