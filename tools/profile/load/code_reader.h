// Reads one file's objects and functions. Each `read` returns whether the record made sense.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "tools/profile/file/record_index.h"
#include "tools/profile/file/records.h"
#include "tools/profile/load/resolver.h"

namespace arcprof::profile {

inline constexpr char kUnknownObject[] = "[unknown]";

// A function as one process had it loaded.
struct Code {
  enum class Kind : std::uint8_t { kCounted, kLibrary, kJump };  // see format::Function's flags

  FunctionId function = kNone;  // kNone for a jump
  Address start;
  Kind kind = Kind::kCounted;
  bool is_math = false;
  std::uint32_t size = 0;
  std::string target{};  // of a jump
};

// In the index, an Object's id is the resolver's module, and a Function's is for code().
// Whether it is one of the C and C++ libraries, the loader or the vDSO.
bool is_system_library(const std::string& path);

class CodeReader {
 public:
  CodeReader(Interner& interner, Resolver& resolver, RecordIndex& index)
      : interner_(interner), resolver_(resolver), index_(index) {}

  bool read(const format::Object& raw, RawRecord& record);
  bool read(const format::Function& raw, RawRecord& record);

  [[nodiscard]] const Code& code(Id id) const { return code_[id]; }
  [[nodiscard]] bool has_counted(const std::string& symbol) const {
    return counted_symbols_.contains(std::hash<std::string>()(symbol));
  }
  // Whether some function may call libm where no stub counts it.
  [[nodiscard]] bool hides_math_calls() const { return hides_math_calls_; }
  [[nodiscard]] bool switches_stacks() const { return switches_stacks_; }
  // Of the objects that have counted functions.
  [[nodiscard]] std::set<std::string> compilers() const;

 private:
  bool take_image(const format::Object& raw, Cursor& tail, std::string& image);
  void note_hooks(std::uint16_t flags, bool has_code);

  Interner& interner_;
  Resolver& resolver_;
  RecordIndex& index_;
  std::vector<Code> code_;
  std::map<Id, std::set<std::string>> noted_compilers_;  // by module
  std::set<Id> counted_modules_;
  std::unordered_set<std::size_t> counted_symbols_;  // their hashes
  std::size_t image_bytes_ = 0;
  bool hides_math_calls_ = false;
  bool switches_stacks_ = false;
};

}  // namespace arcprof::profile
