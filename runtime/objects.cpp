#include "runtime/objects.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "runtime/identity.h"
#include "runtime/map.h"
#include "runtime/thread_state.h"

namespace arcprof::runtime {
namespace {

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

struct Image {
  const Elf64_Ehdr* elf = nullptr;
  const Elf64_Phdr* segments = nullptr;
  int segment_count = 0;
  const char* build_id = nullptr;
  std::uint32_t build_id_size = 0;
};

Image read_image(const link_map& module, std::uint64_t start) {
  Image image;
  const auto* elf = reinterpret_cast<const Elf64_Ehdr*>(start);
  if (module.l_prev == nullptr && module.l_name[0] == '\0') {
    // For an executable with gaps, the range that libc gives is only that of one segment.
    image.segments = reinterpret_cast<const Elf64_Phdr*>(main_program_segments);
    image.segment_count = main_program_segment_count;
  } else if (starts_with(reinterpret_cast<const char*>(elf), ELFMAG) &&
             elf->e_phoff + elf->e_phnum * sizeof(Elf64_Phdr) <= cpu::kPageSize) {
    image.elf = elf;
    image.segments = reinterpret_cast<const Elf64_Phdr*>(start + elf->e_phoff);
    image.segment_count = elf->e_phnum;
  }
  for_each_note(module.l_addr, image.segments, image.segment_count, "GNU",
                [&](std::uint32_t type, const char* content, std::uint32_t size) {
                  if (type != NT_GNU_BUILD_ID || size > sizeof format::Object::build_id) return;
                  image.build_id = content;
                  image.build_id_size = size;
                });
  return image;
}

std::uint64_t mix_build_id(std::uint64_t hash, const Image& image) {
  for (std::uint32_t index = 0; index < image.build_id_size; ++index) {
    hash = mix(hash, static_cast<unsigned char>(image.build_id[index]));
  }
  return hash;
}

// The loader's name for it may be relative to a folder that the program has left.
void find_path(const link_map& module, const Image& image) {
  for (int index = 0; index < image.segment_count; ++index) {
    const Elf64_Phdr& segment = image.segments[index];
    const std::uint64_t start = module.l_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD &&
        mapped_file_path(start / cpu::kPageSize * cpu::kPageSize,
                         round_up(start + segment.p_filesz, cpu::kPageSize), path)) {
      return;
    }
  }
  make_absolute(module.l_name[0] != '\0' ? module.l_name : main_program_name, path);
}

Ref record_object(const Exclusive& guard, const link_map& module, const Image& image) {
  std::uint64_t image_size = 0;
  status.st_size = 0;
  status.st_mtim = {};
  if (image.elf != nullptr && address_of(image.elf) == vdso_start) {
    path.clear().add("[vdso]");
    image_size = image.elf->e_shoff + image.elf->e_shnum * sizeof(Elf64_Shdr);
  } else {
    find_path(module, image);
    sys(SYS_newfstatat, AT_FDCWD, path.c_str(), &status, 0);
  }
  const std::int64_t modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  const std::uint64_t version =
      image.build_id_size != 0 ? mix_build_id(0, image) : static_cast<std::uint64_t>(modified_ns);
  const Key file{Index::kFile, 0, mix(version, path.c_str())};
  if (const Ref known = look_up(guard, file)) return known;

  auto* object = allocate<format::Object>(guard, path.size() + 1 + image_size);
  if (object == nullptr) return 0;
  object->flags = is_in_runtime(address_of(image.elf)) ? format::Object::kRuntime : 0;
  object->image_size = static_cast<std::uint32_t>(image_size);
  object->image_checksum = format::checksum(reinterpret_cast<const char*>(image.elf), image_size);
  object->file_size = static_cast<std::uint64_t>(status.st_size);
  object->modified_ns = modified_ns;
  object->build_id_size = image.build_id_size;
  copy_bytes(object->build_id, image.build_id, image.build_id_size);
  copy_bytes(copy_bytes(tail_of(*object), path.c_str(), path.size() + 1), image.elf, image_size);
  remember(guard, file, ref_of(object));
  return ref_of(object);
}

}  // namespace

void find_fixed_objects() {
  main_program_segments = getauxval(AT_PHDR);
  main_program_segment_count = static_cast<int>(getauxval(AT_PHNUM));
  const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (name != nullptr) main_program_name = name;
  vdso_start = getauxval(AT_SYSINFO_EHDR);
  if (_dl_find_object(&found, &found) == 0) {
    runtime_start = address_of(found.dlfo_map_start);
    runtime_end = address_of(found.dlfo_map_end);
  }
}

bool find_loaded(const Exclusive& guard, std::uint64_t address, Loaded& loaded) {
  int result = -1;
  call_libc(guard, [&] { result = _dl_find_object(reinterpret_cast<void*>(address), &found); });
  if (result != 0) return false;
  const link_map& module = *found.dlfo_link_map;
  const std::uint64_t start = address_of(found.dlfo_map_start);
  const std::uint64_t end = address_of(found.dlfo_map_end);
  const Image image = read_image(module, start);

  const std::uint64_t place = mix(mix(start, end), address_of(found.dlfo_eh_frame));
  const Key load{Index::kLoad, 0, mix_build_id(mix(place, module.l_name), image)};
  Ref object = look_up(guard, load);
  if (object == 0) {
    object = record_object(guard, module, image);
    if (object == 0) return false;
    remember(guard, load, object);
  }
  at<format::Object>(object).bias = module.l_addr;
  loaded = {{start, end, module.l_addr, object, 0},
            static_cast<const std::uint8_t*>(found.dlfo_eh_frame)};
  return true;
}

Ref import_object(const Exclusive& guard, Ref inherited) {
  const Key key{Index::kImportedObject, 0, inherited};
  if (const Ref known = look_up(guard, key)) return known;
  const auto& original = at<format::Object>(inherited);
  void* copy = allocate_bytes(guard, format::Kind::kObject, original.record.size);
  if (copy == nullptr) return 0;
  copy_bytes(copy, &original, original.record.size);
  remember(guard, key, ref_of(copy));
  return ref_of(copy);
}

bool is_in_runtime(std::uint64_t address) {
  return address >= runtime_start && address < runtime_end;
}

}  // namespace arcprof::runtime
