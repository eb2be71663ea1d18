#include "runtime/modules/objects.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>

#include "runtime/base/append_only_map.h"
#include "runtime/base/intern_table.h"
#include "runtime/base/process_info.h"
#include "runtime/storage/thread_state.h"

// The linker defines these for libarcprof.a, whose code is all in one section.
extern "C" {
[[gnu::weak, gnu::visibility("hidden")]] extern const char code_start[] asm("__start_arcprof_text");
[[gnu::weak, gnu::visibility("hidden")]] extern const char code_end[] asm("__stop_arcprof_text");
}

namespace arcprof::runtime {
namespace {

const link_map* main_program = nullptr;
std::uint64_t main_program_segments = 0;
int main_program_segment_count = 0;
const char* main_program_name = "unknown";
std::uint64_t vdso_start = 0;
std::uint64_t runtime_start = 0;
std::uint64_t runtime_end = 0;

// Static, since a hook may run on a small stack.
dl_find_object found;
Path path;
struct stat status;
link_map copied_module;
Text<1023> copied_name;
alignas(8) char copied_page[cpu::kPageSize];

// A forked child keeps these, since after a chroot it could not find the files again.
struct KnownLoad {
  std::uint64_t key;  // a hash of the module's place, name and build id
  Ref object;

  [[nodiscard]] std::uint64_t hash() const { return key; }
};
AppendOnlyMap<KnownLoad> known_loads;

// What identifies a loaded module.
struct Image {
  std::uint64_t start = 0;
  std::uint64_t bias = 0;
  const char* name = "";
  const Elf64_Phdr* segments = nullptr;
  int segment_count = 0;
  // Notes are read at this bias, and only if they lie in this range.
  std::uint64_t notes_bias = 0;
  std::uint64_t readable_start = 0;
  std::uint64_t readable_size = ~std::uint64_t{0};
  const char* build_id = nullptr;
  std::uint32_t build_id_size = 0;
};

// Copies up to the first byte that cannot be read, and returns how many that was.
long copy_safely(void* to, std::uint64_t from, std::size_t size) {
  const std::size_t in_page = std::min(size, cpu::kPageSize - from % cpu::kPageSize);
  const iovec local{to, size};
  const iovec remote[] = {{reinterpret_cast<void*>(from), in_page},
                          {reinterpret_cast<void*>(from + in_page), size - in_page}};
  return sys(SYS_process_vm_readv, sys(SYS_gettid), &local, 1, remote, 2, 0);
}

template <typename Visit>
void for_each_readable_note(const Image& image, const char* name, Visit visit) {
  for (int index = 0; index < image.segment_count; ++index) {
    const Elf64_Phdr& segment = image.segments[index];
    const std::uint64_t offset = image.notes_bias + segment.p_vaddr - image.readable_start;
    if (offset > image.readable_size || segment.p_memsz > image.readable_size - offset) continue;
    for_each_note(image.notes_bias, &segment, 1, name, visit);
  }
}

void find_build_id(Image& image) {
  for_each_readable_note(image, "GNU",
                         [&](std::uint32_t type, const char* content, std::uint32_t size) {
                           if (type != NT_GNU_BUILD_ID || size > sizeof format::Object::build_id)
                             return;
                           image.build_id = content;
                           image.build_id_size = size;
                         });
}

// Each ends in NUL. Returns their size, and copies them unless `place` is null.
std::size_t copy_compilers(const Image& image, char* place) {
  std::size_t used = 0;
  for_each_readable_note(image, abi::kCompilerNoteName,
                         [&](std::uint32_t /*type*/, const char* content, std::uint32_t size) {
                           if (place != nullptr) copy_bytes(place + used, content, size);
                           used += size;
                         });
  return used;
}

bool read_image(Hold hold, Image& image) {
  const link_map* module = found.dlfo_link_map;
  image.start = address_of(found.dlfo_map_start);
  if (module == main_program) {
    // For an executable with gaps, the range that libc gives is only that of one segment.
    image.bias = module->l_addr;
    image.name = main_program_name;
    image.segments = reinterpret_cast<const Elf64_Phdr*>(main_program_segments);
    image.segment_count = main_program_segment_count;
    image.notes_bias = image.bias;
    find_build_id(image);
    return true;
  }
  const auto* page = static_cast<const char*>(found.dlfo_map_start);
  if (hold == Hold::kRunning) {
    image.name = module->l_name;
  } else {
    if (copy_safely(&copied_module, address_of(module), sizeof copied_module) !=
            sizeof copied_module ||
        copy_safely(copied_page, image.start, sizeof copied_page) != sizeof copied_page ||
        !copied_name.take(copy_safely(copied_name.data(), address_of(copied_module.l_name),
                                      copied_name.capacity()))) {
      return false;
    }
    module = &copied_module;
    page = copied_page;
    image.name = copied_name.c_str();
  }
  image.bias = module->l_addr;
  const std::span segments = segments_in(page);
  image.segments = segments.data();
  image.segment_count = static_cast<int>(segments.size());
  image.notes_bias = image.bias + address_of(page) - image.start;
  image.readable_start = address_of(page);
  image.readable_size = cpu::kPageSize;
  find_build_id(image);
  return true;
}

std::uint64_t mix_build_id(std::uint64_t hash, const Image& image) {
  for (std::uint32_t index = 0; index < image.build_id_size; ++index) {
    hash = mix(hash, static_cast<unsigned char>(image.build_id[index]));
  }
  return hash;
}

// The loader's name for it may be relative to a folder that the program has left.
void find_path(const Image& image) {
  for (int index = 0; index < image.segment_count; ++index) {
    const Elf64_Phdr& segment = image.segments[index];
    const std::uint64_t start = image.bias + segment.p_vaddr;
    if (segment.p_type == PT_LOAD &&
        mapped_file_path(start / cpu::page_size() * cpu::page_size(),
                         round_up(start + segment.p_filesz, cpu::page_size()), path)) {
      return;
    }
  }
  make_absolute(image.name, path);
}

// An object has one address at a time, so a copy that dlmopen has loaded beside it cannot share it.
bool is_loaded_elsewhere(const GlobalLock& guard, const format::Object& object,
                         const Image& image) {
  static dl_find_object other;
  const std::uint64_t shift = object.bias - image.bias;
  if (shift == 0) return false;
  int result = -1;
  call_libc(guard, [&] {
    result = _dl_find_object(reinterpret_cast<void*>(image.start + shift), &other);
  });
  return result == 0 && address_of(other.dlfo_map_start) == image.start + shift &&
         address_of(other.dlfo_map_end) == address_of(found.dlfo_map_end) + shift;
}

Ref record_object(const GlobalLock& guard, const Image& image) {
  const auto* bytes = reinterpret_cast<const char*>(image.start);
  std::uint64_t image_size = 0;
  status.st_size = 0;
  status.st_mtim = {};
  if (image.start == vdso_start) {
    const auto* elf = reinterpret_cast<const Elf64_Ehdr*>(bytes);
    path.clear().add("[vdso]");
    image_size = elf->e_shoff + elf->e_shnum * sizeof(Elf64_Shdr);
  } else {
    find_path(image);
    sys(SYS_newfstatat, AT_FDCWD, path.c_str(), &status, 0);
  }
  const std::int64_t modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  const std::uint64_t version =
      image.build_id_size != 0 ? mix_build_id(0, image) : static_cast<std::uint64_t>(modified_ns);
  InternKey file{InternKind::kFile, 0, mix(version, path.c_str())};
  for (; const Ref known = find_interned(guard, file); ++file.scope) {
    if (!is_loaded_elsewhere(guard, at<format::Object>(known), image)) return known;
  }

  auto* object = allocate<format::Object>(
      guard, path.size() + 1 + image_size + copy_compilers(image, nullptr));
  if (object == nullptr) return 0;
  object->flags = is_in_runtime(image.start) ? format::Object::kRuntime : 0;
  object->bias = image.bias;
  object->image_size = static_cast<std::uint32_t>(image_size);
  object->image_checksum = format::checksum(bytes, image_size);
  object->file_size = static_cast<std::uint64_t>(status.st_size);
  object->modified_ns = modified_ns;
  object->build_id_size = image.build_id_size;
  copy_bytes(object->build_id, image.build_id, image.build_id_size);
  char* after_path = copy_bytes(tail_of(*object), path.c_str(), path.size() + 1);
  copy_compilers(image, copy_bytes(after_path, bytes, image_size));
  intern(guard, file, ref_of(object));
  return ref_of(object);
}

Ref object_of_load(const GlobalLock& guard, std::uint64_t key, const Image& image, Hold hold) {
  KnownLoad* known = known_loads.find(key, [&](const KnownLoad& load) { return load.key == key; });
  Ref object = known != nullptr ? known->object : 0;
  if (object != 0 && is_inherited(object)) object = import_object(guard, object);
  if (object == 0 || (hold == Hold::kRunning && at<format::Object>(object).bias != image.bias))
    object = record_object(guard, image);
  if (known != nullptr) {
    known->object = object;
  } else {
    known_loads.add(guard, {key, object});
  }
  return object;
}

}  // namespace

void find_fixed_objects() {
  main_program_segments = getauxval(AT_PHDR);
  main_program_segment_count = static_cast<int>(getauxval(AT_PHNUM));
  const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (name != nullptr) main_program_name = name;
  vdso_start = getauxval(AT_SYSINFO_EHDR);
  if (_dl_find_object(reinterpret_cast<void*>(getauxval(AT_ENTRY)), &found) == 0) {
    main_program = found.dlfo_link_map;
  }
  if (is_linked_in()) {
    runtime_start = address_of(code_start);
    runtime_end = address_of(code_end);
  } else if (_dl_find_object(&found, &found) == 0) {
    runtime_start = address_of(found.dlfo_map_start);
    runtime_end = address_of(found.dlfo_map_end);
  }
}

bool find_loaded(const GlobalLock& guard, std::uint64_t address, Hold hold, Loaded& loaded) {
  int result = -1;
  call_libc(guard, [&] { result = _dl_find_object(reinterpret_cast<void*>(address), &found); });
  Image image;
  if (result != 0 || !read_image(hold, image)) return false;
  const std::uint64_t end = address_of(found.dlfo_map_end);
  const std::uint64_t place = mix(mix(image.start, end), address_of(found.dlfo_eh_frame));
  const Ref object =
      object_of_load(guard, mix_build_id(mix(place, image.name), image), image, hold);
  if (object == 0) return false;
  if (hold == Hold::kRunning) at<format::Object>(object).bias = image.bias;
  loaded = {{image.start, end, image.bias, object, 0},
            static_cast<const std::uint8_t*>(found.dlfo_eh_frame)};
  return true;
}

Ref import_object(const GlobalLock& guard, Ref inherited) {
  const InternKey key{InternKind::kImportedObject, 0, inherited};
  if (const Ref known = find_interned(guard, key)) return known;
  const auto& original = at<format::Object>(inherited);
  void* copy = allocate_bytes(guard, format::Kind::kObject, original.record.size);
  if (copy == nullptr) return 0;
  copy_bytes(copy, &original, original.record.size);
  intern(guard, key, ref_of(copy));
  return ref_of(copy);
}

std::span<const Elf64_Phdr> segments_in(const char* first_page) {
  const auto* elf = reinterpret_cast<const Elf64_Ehdr*>(first_page);
  if (!starts_with(first_page, ELFMAG) ||
      elf->e_phoff + elf->e_phnum * sizeof(Elf64_Phdr) > cpu::kPageSize) {
    return {};
  }
  return {reinterpret_cast<const Elf64_Phdr*>(first_page + elf->e_phoff), elf->e_phnum};
}

bool is_linked_in() { return address_of(code_start) != 0; }

bool is_in_runtime(std::uint64_t address) {
  return address >= runtime_start && address < runtime_end;
}

}  // namespace arcprof::runtime
