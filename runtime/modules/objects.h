// Finds the executable or library that holds an address, and gives it an Object record. An object
// is identified by its file, and is recorded once, wherever and however often it is loaded. So
// nothing in the profile depends on an address that dlclose may free. Only the copies that dlmopen
// has loaded at the same time get a record each.
#pragma once

#include <elf.h>

#include <span>

#include "runtime/base/text.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

struct Loaded {
  format::Mapping mapping;
  const std::uint8_t* unwind_index;  // .eh_frame_hdr, or null
};

// What keeps a module loaded while find_loaded() looks at it.
enum class Hold : std::uint8_t {
  kRunning,  // this thread is in the module's code, so it stays loaded
  kNone,     // dlclose may be unmapping it at this moment
};

// Call once, before the others.
void find_fixed_objects();

// False if no module is loaded there, or if it cannot be recorded. Async-signal-safe.
bool find_loaded(const GlobalLock& guard, std::uint64_t address, Hold hold, Loaded& loaded);

// This process's copy of an object that its parent recorded.
Ref import_object(const GlobalLock& guard, Ref inherited);

bool is_linked_in();  // from libarcprof.a
bool is_in_runtime(std::uint64_t address);

// The program headers in a library's first page. Empty if they are not there.
std::span<const Elf64_Phdr> segments_in(const char* first_page);

// Calls visit(type, content, size) for each note of this name. A segment's alignment says nothing
// of its notes, since mold puts those of 4 and of 8 bytes into one. The latter need no padding
// inside.
template <typename Visit>
void for_each_note(std::uint64_t bias, const Elf64_Phdr* segments, int count, const char* name,
                   Visit visit) {
  for (const Elf64_Phdr* segment = segments; segment != segments + count; ++segment) {
    if (segment->p_type != PT_NOTE) continue;
    const std::uint64_t end = bias + segment->p_vaddr + segment->p_memsz;
    for (std::uint64_t next = bias + segment->p_vaddr; next + sizeof(Elf64_Nhdr) <= end;) {
      const auto* note = reinterpret_cast<const Elf64_Nhdr*>(next);
      const std::uint64_t content = round_up(next + sizeof *note + note->n_namesz, 4);
      next = round_up(content + note->n_descsz, 4);
      if (content + note->n_descsz <= end && note->n_namesz == length_of(name) + 1 &&
          starts_with(reinterpret_cast<const char*>(note + 1), name)) {
        visit(note->n_type, reinterpret_cast<const char*>(content), note->n_descsz);
      }
    }
  }
}

}  // namespace arcprof::runtime
