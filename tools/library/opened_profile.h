// What lies behind arcprof::Profile. Everything here throws Error.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "arcprof/export.h"
#include "tools/formats/export/exports.h"

namespace arcprof::library {

// Files to read: named ones, or a snapshot of this process that is on no disk.
class Source {
 public:
  explicit Source(const std::vector<std::filesystem::path>& paths);
  Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  // True if this process is not profiled.
  [[nodiscard]] bool is_empty() const { return files_.empty(); }

  [[nodiscard]] formats::Results read(bool lines, bool timeline) const;
  void write(const formats::Export& format, const std::filesystem::path& output) const;

 private:
  int snapshot_ = -1;
  std::vector<std::filesystem::path> files_;
};

// The results in the public header's terms.
struct Figures {
  explicit Figures(formats::Results read);
  Figures(const Figures&) = delete;
  Figures& operator=(const Figures&) = delete;
  ~Figures() = default;

  formats::Results results;
  std::vector<arcprof_function> functions;
  std::vector<arcprof_arc> arcs;
};

}  // namespace arcprof::library
