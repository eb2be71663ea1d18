#include "tools/profile/load/openmp.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/support/weighted_choice.h"

namespace arcprof::profile {
namespace {

constexpr int kDeepestNesting = 4;

bool is_in_library(const Profile& profile, FunctionId function,
                   std::initializer_list<std::string_view> names) {
  std::string_view path = profile.objects[profile.functions[function].object].path;
  path.remove_prefix(path.rfind('/') + 1);
  return std::ranges::any_of(names, [&](std::string_view name) { return path.starts_with(name); });
}

// A sample's outer frames, up to a region's body.
struct Opener {
  std::size_t sample;
  std::size_t frames;
};

class Workers {
 public:
  Workers(Profile& profile, std::size_t first_sample) : profile_(profile), first_(first_sample) {
    for (const FunctionId id : profile.functions.ids()) {
      kinds_.push_back(is_in_openmp_library(profile, id)         ? Kind::kOpenMp
                       : is_in_library(profile, id, {"libc.so"}) ? Kind::kLibc
                                                                 : Kind::kProgram);
    }
  }

  // Returns whether any sample has moved. Those may tell of regions that are nested in theirs.
  bool move() {
    if (std::ranges::count(kinds_, Kind::kOpenMp) == 0) return false;
    std::map<FunctionId, WeightedChoice<Opener>> openers;  // by body
    std::vector<Opener> workers;
    for (std::size_t index = first_; index < profile_.samples.size(); ++index) {
      const Sample& sample = profile_.samples[index];
      if (profile_.contexts[sample.context].parent != kNone) continue;
      bool has_opener = false;
      for (std::size_t place = 0; place < sample.below.size(); ++place) {
        if (kinds_[sample.below[place].function] != Kind::kProgram) continue;
        const bool is_body = place > 0 && kinds_[sample.below[place - 1].function] == Kind::kOpenMp;
        if (is_body && !has_opener) {
          workers.push_back({index, place});
          break;
        }
        if (is_body) openers[sample.below[place].function].add({index, place}, sample.weight_ns);
        has_opener = true;
      }
    }
    bool moved = false;
    for (const Opener& worker : workers) {
      const auto found =
          openers.find(profile_.samples[worker.sample].below[worker.frames].function);
      if (found == openers.end() || profile_.samples[worker.sample].count == 0) continue;
      move(worker, found->second);
      moved = true;
    }
    return moved;
  }

 private:
  enum class Kind : std::uint8_t { kProgram, kOpenMp, kLibc };

  // The record stands for several samples, which are dealt out to the openers.
  void move(const Opener& worker, WeightedChoice<Opener>& openers) {
    constexpr std::uint64_t kMostParts = 64;
    const Sample whole = profile_.samples[worker.sample];
    const std::uint64_t parts = std::min(whole.count, kMostParts);
    for (std::uint64_t part = 0; part < parts; ++part) {
      const Opener& opener = openers.next();
      const std::vector<SampledFrame>& outer = profile_.samples[opener.sample].below;
      Sample sample = whole;
      sample.below.assign(outer.data(), outer.data() + opener.frames);
      sample.below.insert(sample.below.end(), whole.below.data() + worker.frames,
                          whole.below.data() + whole.below.size());
      sample.count = whole.count / parts + (part < whole.count % parts ? 1 : 0);
      sample.weight_ns *= static_cast<double>(sample.count) / static_cast<double>(whole.count);
      (part == 0 ? profile_.samples[worker.sample] : profile_.samples.emplace_back()) =
          std::move(sample);
    }
  }

  Profile& profile_;
  std::size_t first_;
  List<FunctionId, Kind> kinds_;
};

}  // namespace

bool is_in_openmp_library(const Profile& profile, FunctionId function) {
  return is_in_library(profile, function, {"libgomp", "libiomp", "libomp.", "libomp-"});
}

void put_workers_under_openers(Profile& profile, std::size_t first_sample) {
  Workers workers(profile, first_sample);
  for (int depth = 0; depth < kDeepestNesting && workers.move();) ++depth;
}

}  // namespace arcprof::profile
