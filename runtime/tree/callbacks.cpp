#include "runtime/tree/callbacks.h"

#include <link.h>

#include <algorithm>
#include <initializer_list>

#include "runtime/base/text.h"
#include "runtime/modules/objects.h"
#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kLargestLauncher = 1024;  // bytes of code

// Whether the code belongs to a library that starts the program, its threads and its constructors.
bool is_in_system_library(const GlobalLock& guard, std::uint64_t address) {
  if (_r_debug.r_ldbase == 0 && is_linked_in()) return true;  // a static executable holds them all
  Loaded loaded{};
  if (!find_loaded(guard, address, Hold::kRunning, loaded)) return false;
  const char* name = file_name_of(tail_of(at<format::Object>(loaded.mapping.object)));
  const std::initializer_list<const char*> libraries = {"libc.so", "ld-linux", "libstdc++.so",
                                                        "preload.so"};
  return std::ranges::any_of(libraries, [&](const char* each) { return starts_with(name, each); });
}

// The system calls a thread's first function once. One that it calls again is a callback.
bool is_called_repeatedly(const Thread& thread, const Node& outermost) {
  const Ref first =
      find_edge(at<Node>(thread.root), at<format::Function>(outermost.function).number);
  if (first == 0) return false;
  const auto& edge = at<Edge>(first);
  return edge.calls + (edge.slot != 0 ? slot_at(edge.slot).calls : 0) > thread.pooled;
}

}  // namespace

bool is_launcher(const Thread& thread, std::uint64_t return_address) {
  return is_in_runtime(return_address) || return_address - thread.launcher < kLargestLauncher;
}

void note_call_site(const GlobalLock& guard, Thread& thread, const Node& caller, Node& callee,
                    std::uint64_t return_address) {
  if (callee.function == 0 || is_region(callee) || is_launcher(thread, return_address)) return;
  // After a tail call, it is an ancestor's.
  for (const Node* next = &caller; next->parent != 0; next = &at<Node>(next->parent)) {
    const CodeRange code = code_of(next->function);
    if (code.holds_return(return_address)) return;
  }
  if (frame_of(caller).parent == 0) {
    if (is_in_system_library(guard, return_address)) return;
    thread.has_outer_callers = true;
  }
  set_flag(callee, Node::kCalledBack);
}

bool is_below_callback(Thread& thread, const Node& node) {
  for (const Node* next = &node; next->parent != 0; next = &at<Node>(next->parent)) {
    if ((next->record.flags & Node::kCalledBack) != 0) return true;
    if (next->parent == thread.root && next->function != 0 && !is_region(*next) &&
        is_called_repeatedly(thread, *next)) {
      set_flag(at<Node>(ref_of(next)), Node::kCalledBack);
      return thread.has_outer_callers = true;
    }
  }
  return frame_of(node).parent == 0 && thread.has_outer_callers;
}

}  // namespace arcprof::runtime
