// Finds the functions of GCC's OpenMP library that wrappers.cpp hides.
//
// A process may hold several copies of that library, as Python's packages bring them. A module must
// get the copy that its other OpenMP calls go to.
#pragma once

namespace arcprof::runtime {

// Names each function that takes a region's or a task's body.
// NOLINTNEXTLINE(*-macro-usage): the names become symbols, enumerators and strings
#define ARCPROF_GOMP_ENTRIES(REGION, TASK)                          \
  REGION(GOMP_parallel, "GOMP_4.0")                                 \
  REGION(GOMP_parallel_sections, "GOMP_4.0")                        \
  REGION(GOMP_parallel_loop_static, "GOMP_4.0")                     \
  REGION(GOMP_parallel_loop_dynamic, "GOMP_4.0")                    \
  REGION(GOMP_parallel_loop_guided, "GOMP_4.0")                     \
  REGION(GOMP_parallel_loop_runtime, "GOMP_4.0")                    \
  REGION(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5")       \
  REGION(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5")        \
  REGION(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0")       \
  REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0") \
  REGION(GOMP_parallel_reductions, "GOMP_5.0")                      \
  TASK(GOMP_task, "GOMP_2.0")                                       \
  TASK(GOMP_taskloop, "GOMP_4.5")                                   \
  TASK(GOMP_taskloop_ull, "GOMP_4.5")

// NOLINTNEXTLINE(*-macro-usage)
#define ARCPROF_GOMP_ENUMERATOR(name, version) k##name,
enum class GompEntry : unsigned char {
  ARCPROF_GOMP_ENTRIES(ARCPROF_GOMP_ENUMERATOR, ARCPROF_GOMP_ENUMERATOR) kCount
};

// The function that the module around `code` would have called. Ends the process if there is none,
// as the loader would have.
void* find_gomp_entry(GompEntry entry, void* code);

}  // namespace arcprof::runtime
