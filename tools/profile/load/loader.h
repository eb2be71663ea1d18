// Reads recorded files into one profile, one at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tools/profile/load/load.h"
#include "tools/profile/model/interner.h"

namespace arcprof::profile {

class Moment;
struct Workbench;

// What was wrong with the files, in whole sentences.
struct Faults {
  std::vector<std::string> damage;
  std::vector<std::string> refusals;  // why a file is left out
  std::vector<std::string> binaries;
};

inline constexpr char kLeftOut[] = "A file is left out: ";  // starts a warning of a refusal

class Loader {
 public:
  explicit Loader(const LoadOptions& options);
  ~Loader();
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  [[nodiscard]] Profile& profile() { return profile_; }
  [[nodiscard]] Catalog& catalog();

  // Adds the file's process to the profile, and returns whether it could.
  bool add(const std::filesystem::path& file, Faults& faults);
  // Throws Error where the other would refuse the file.
  void add(const Moment& moment, Faults& faults);
  // After the last add(), and only if the profile has a process: returns the placeholder for each
  // process's time outside instrumented code. The first becomes Profile::outside.
  std::vector<Id> name_outside();
  [[nodiscard]] std::vector<std::string> binary_warnings() const;

  // Keeps only what further files can use: objects, functions, places and open binaries.
  void forget_processes();

 private:
  Profile profile_;
  std::unique_ptr<Workbench> workbench_;
  bool timeline_;
};

// An exec from uninstrumented code shows only in the image that follows it.
void find_execs(std::vector<Process>& processes);

// Adds the first few of `sentences`, and counts the others. `rest` completes "N more ...".
void add_some(std::vector<std::string>& warnings, const std::vector<std::string>& sentences,
              const char* rest);

// Puts a few faults of each kind around the profile's warnings. Throws Error if it has no process.
void add_faults(Profile& profile, Faults faults);

}  // namespace arcprof::profile
