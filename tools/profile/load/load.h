#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

class MachineCode;

struct LoadOptions {
  bool lines = false;     // read debug information, for Profile::locations; slow
  bool timeline = false;  // fill Profile::timeline
  std::vector<std::filesystem::path> search_paths;  // for moved binaries and debug files
  std::function<void(const std::filesystem::path&)> on_file{};  // told of each before it is read
  MachineCode* code = nullptr;  // with `lines`, it is told the address of each location
};

}  // namespace arcprof::profile
