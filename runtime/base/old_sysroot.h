// What glibc 2.35 added to <dlfcn.h>. The build includes this only for a compiler whose own copy of
// glibc is older than the system's, as conda's is. The loader then finds the function.
#pragma once

struct link_map;

// NOLINTBEGIN(*-reserved-identifier)
struct dl_find_object {
  unsigned long long dlfo_flags;
  void* dlfo_map_start;
  void* dlfo_map_end;
  link_map* dlfo_link_map;
  void* dlfo_eh_frame;
  unsigned long long reserved[7];
};

extern "C" int _dl_find_object(void* address, dl_find_object* result) noexcept;
// NOLINTEND(*-reserved-identifier)
