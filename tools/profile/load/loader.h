// Reads recorded files into one profile, one at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tools/profile/load/load.h"
#include "tools/profile/model/interner.h"

namespace arcprof::profile {

class Snapshot;
struct LoadContext;

class Loader {
 public:
  explicit Loader(const LoadOptions& options);
  ~Loader();
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  [[nodiscard]] Profile& profile() { return profile_; }
  [[nodiscard]] Interner& interner();

  // Adds the file's process to the profile, then any children that have their profiles in that
  // file, and calls `after_each` for each. What is wrong with the file goes to the profile's
  // warnings.
  void add(const std::filesystem::path& file, const std::function<void()>& after_each = [] {});
  // Throws Error where the other would refuse the file.
  void add(const Snapshot& snapshot);
  // After the last add(), and only if the profile has a process: returns the placeholder for each
  // process's time outside instrumented code. The first becomes Profile::outside.
  List<ProcessId, FunctionId> name_outside();
  void warn_of_binaries();  // that are missing or have changed

  // Keeps only what further files can use: names, places and open binaries.
  void forget_processes();

 private:
  Profile profile_;
  std::unique_ptr<LoadContext> load_;
  bool timeline_;
};

// An exec from uninstrumented code shows only in the image that follows it.
void find_execs(std::vector<Process>& processes);

// For a profile that has no process: throws Error with the reason.
[[noreturn]] void refuse_empty(const Profile& profile);

}  // namespace arcprof::profile
