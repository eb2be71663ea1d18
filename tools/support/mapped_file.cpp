#include "tools/support/mapped_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "tools/support/error.h"

namespace arcprof::profile {

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::string problem;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // it might be a pipe
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) {
    problem = std::generic_category().message(errno);
  } else if (!S_ISREG(status.st_mode)) {
    problem = "it is not a regular file. Save the profile to one first";
  } else if (status.st_size > 0) {
    size_ = static_cast<std::size_t>(status.st_size);
    start_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file, 0);
    if (start_ == MAP_FAILED) problem = std::generic_category().message(errno);
  }
  if (file >= 0) close(file);
  if (!problem.empty()) throw Error(fmt::format("cannot read {}: {}.", path.string(), problem));
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) munmap(start_, size_);
}

}  // namespace arcprof::profile
