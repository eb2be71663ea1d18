// The profile file, which the runtime maps shared and uses as its heap. So the profile is on disk
// after any ending, even SIGKILL. Records are added at its end and never freed. No descriptor stays
// open for it, since the program could close or come upon one.
//
// One range of addresses is reserved at the start, and the file grows inside it:
//
//   base_address   header
//   | parent's part | Header | records ... | has disk blocks | a hole in the file | reserved |
//                                          ^ the next record
//
// The parent's part exists only in a forked child, which maps its own file just past what its
// parent had used. The child's open frames still point into that part, which it reads and never
// writes.
#pragma once

#include <cstddef>

#include "arcprof/internal/snapshot.h"
#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

using format::Ref;

extern std::uint64_t base_address asm("arcprof_base_address");
extern std::uint64_t address_space;  // the size of the range
extern format::Header* header;       // null while nothing is recorded

template <typename T>
T& at(Ref ref) {
  return *reinterpret_cast<T*>(base_address + std::uint64_t{ref} * format::kUnit);
}

inline Ref ref_of(const void* record) {
  return static_cast<Ref>((address_of(record) - base_address) / format::kUnit);
}

// The bytes that follow a record's fixed part.
template <typename T>
char* tail_of(T& record) {
  return reinterpret_cast<char*>(&record + 1);
}

// Whether the record lies in the parent's part.
inline bool is_inherited(Ref ref) { return ref < header->first_ref; }
inline bool is_out_of_space() { return (header->flags & format::Header::kOutOfSpace) != 0; }

// False in a child of vfork, which has its parent's memory but its own signals and image.
inline bool is_own_process() { return sys(SYS_getpid) == header->lineage[0].pid; }

// Makes the file for this process: the first one, or a forked child's. Warns if it cannot.
bool create_profile(const GlobalLock& guard, bool paused);

// Zeroed memory, or null if the file cannot grow. It joins the profile at the next publish().
void* allocate_bytes(const GlobalLock& guard, format::Kind kind, std::size_t size);
void publish(const GlobalLock& guard);

template <typename T>
T* allocate(const GlobalLock& guard, std::size_t tail_size = 0) {
  return static_cast<T*>(allocate_bytes(guard, T::kKind, sizeof(T) + tail_size));
}

// For a baseline or a timeline, which do not count against ARCPROF_MAX_MEMORY. A failure here loses
// no call, so it does not mark the profile as out of space.
void* allocate_extra(const GlobalLock& guard, format::Kind kind, std::size_t size);

// How much of ARCPROF_MAX_MEMORY is in use.
std::uint64_t budget_used();

format::FileView live_file();

// From now on this many bytes past any record can be read.
bool keep_readable(const GlobalLock& guard, std::size_t size);

// Gives the file its full length now, as a hole, so that it can grow without its path. It also
// makes room there for the profiles of later children (child_area.h).
void prepare_to_lose_access(const GlobalLock& guard);

}  // namespace arcprof::runtime
