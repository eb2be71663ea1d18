/* Exports and reads profiles inside a program, with the tool's own code. Link with
 * libarcprof-export.so: Arcprof::export in CMake, arcprof-export in pkg-config.
 *
 * Any thread may make these calls, but no signal handler: they allocate memory and read files. */
#ifndef ARCPROF_EXPORT_H
#define ARCPROF_EXPORT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Writes this process's profile so far, as `arcprof export FORMAT -o PATH` would. Returns 0, or an
 * errno value negated. If the process is not profiled, it writes nothing and returns 0. */
int arcprof_export(const char* format, const char* path);

/* Why this thread's last call failed, as a sentence. */
const char* arcprof_export_error(void);

/* The fields mean what they do in `arcprof export json`. A later release may add some at the end.
 */
struct arcprof_function {
  const char* name;
  const char* symbol;
  const char* object;
  const char* file; /* empty if unknown */
  uint32_t line;
  int estimated;
  int64_t calls; /* -1 if it was only sampled */
  uint64_t self_ns;
  uint64_t wait_ns;
  uint64_t total_ns;
};

struct arcprof_arc {
  const struct arcprof_function* caller; /* null at a thread's root */
  const struct arcprof_function* callee;
  int64_t calls; /* -1 if it was only sampled */
  uint64_t total_ns;
};

/* For arcprof::Profile alone. They are C, so that it works with any C++ library. */
struct arcprof_profile_;
struct arcprof_profile_* arcprof_open_(const char* const* paths, size_t count);
void arcprof_close_(struct arcprof_profile_* profile);
const struct arcprof_function* arcprof_function_(const struct arcprof_profile_* profile,
                                                 size_t index);
const struct arcprof_arc* arcprof_arc_(const struct arcprof_profile_* profile, size_t index);
const char* arcprof_warning_(const struct arcprof_profile_* profile, size_t index);
int arcprof_write_(const struct arcprof_profile_* profile, const char* format, const char* path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#include <memory>
#include <string>
#include <vector>

namespace arcprof {

// What it returns lives as long as it does, or any copy of it. It throws nothing but bad_alloc.
class Profile {
 public:
  // Files or folders, merged. Check the result: if (!profile) puts(arcprof_export_error());
  static Profile read(const std::vector<std::string>& paths) {
    std::vector<const char*> texts;
    texts.reserve(paths.size() + 1);
    for (const std::string& path : paths) texts.push_back(path.c_str());
    return Profile(arcprof_open_(texts.data(), texts.size()));
  }

  // This process's, so far. It is false if the process is not profiled.
  static Profile of_this_process() { return Profile(arcprof_open_(nullptr, 0)); }

  explicit operator bool() const { return profile_ != nullptr; }

  // The most self time first.
  std::vector<const struct arcprof_function*> functions() const { return all(arcprof_function_); }
  std::vector<const struct arcprof_arc*> arcs() const { return all(arcprof_arc_); }
  std::vector<const char*> warnings() const { return all(arcprof_warning_); }

  // Returns what arcprof_export() would.
  int write(const std::string& format, const std::string& path) const {
    return arcprof_write_(profile_.get(), format.c_str(), path.c_str());
  }

 private:
  explicit Profile(arcprof_profile_* profile) : profile_(profile, arcprof_close_) {}

  template <typename Item>
  std::vector<Item> all(Item (*item_at)(const arcprof_profile_*, size_t)) const {
    std::vector<Item> items;
    while (Item item = item_at(profile_.get(), items.size())) items.push_back(item);
    return items;
  }

  std::shared_ptr<arcprof_profile_> profile_;
};

}  // namespace arcprof
#endif

#endif
