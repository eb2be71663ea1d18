// Reads the process's own facts from the kernel and /proc: who it is, who its ancestors are, and
// which files it has mapped. These functions share one buffer, so call them under the lock, or
// during start-up.
#pragma once

#include "arcprof/internal/format.h"
#include "runtime/base/text.h"

namespace arcprof::runtime {

// Reads as much of a file as fits.
bool read_small_file(const char* path, Path& content);

// Fills in the host, the start time and the lineage, by which the tool groups processes into runs.
// `parent` is the header of the process that forked this one, or null.
void identify_process(format::Header& header, const format::Header* parent);

// For any thread of this process. It keeps the name that it has, if /proc does not tell.
void read_thread_name(format::Thread& thread);

// Whether a thread of this process is running, or only waits for a CPU.
bool is_runnable(std::uint32_t tid);

// The file that is mapped at exactly this range, with all links resolved.
bool mapped_file_path(std::uint64_t start, std::uint64_t end, Path& path);

// Leaves an absolute path as it is.
void make_absolute(const char* name, Path& path);

}  // namespace arcprof::runtime
