// Results go to a file or to standard output.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace arcprof {

inline constexpr std::string_view kStandardOutput = "-";

// Hands its bytes to `write`, piece by piece, which throws Error if it fails.
using Producer = std::function<void(const std::function<void(std::string_view)>& write)>;

// Writes beside a regular file and replaces it only on commit(), so that a failure leaves the old
// one whole. Pipes, devices and open descriptors are written at once. Throws Error.
class StagedOutput {
 public:
  StagedOutput(std::filesystem::path path, std::string_view bytes);
  StagedOutput(std::filesystem::path path, const Producer& produce);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  StagedOutput(StagedOutput&&) = delete;
  StagedOutput& operator=(StagedOutput&&) = delete;
  ~StagedOutput();

  void commit();

 private:
  void stage(const Producer& produce);
  void discard();

  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with links followed
  std::filesystem::path staged_;  // empty if nothing awaits commit()
};

void write_output(const std::filesystem::path& path, std::string_view bytes);
void write_output(const std::filesystem::path& path, const Producer& produce);

// Returns 0 or an errno. A reader that has left, such as `head`, is no failure.
int write_all(int descriptor, std::string_view bytes);

}  // namespace arcprof
