#include "tools/profile/load/full_stacks.h"

#include <algorithm>
#include <utility>

#include "tools/profile/load/code_reader.h"
#include "tools/profile/load/context_path.h"
#include "tools/profile/load/openmp.h"
#include "tools/support/limits.h"

namespace arcprof::profile {

std::size_t FullStacks::HashJunction::operator()(const Junction& junction) const {
  constexpr std::size_t kOdd = 0x9e3779b97f4a7c15;
  return ((std::hash<const Code*>()(junction.code) * kOdd + junction.chunk) * kOdd +
          junction.stack_pointer) *
             kOdd +
         junction.frame_pointer;
}

const FullStacks::Code& FullStacks::placeholder(const std::string& name) {
  const auto [place, fresh] = placeholders_.try_emplace(name);
  if (fresh)
    place->second = {Role::kPlain, {interner_.placeholder(name, interner_.object(kUnknownObject))}};
  return place->second;
}

const FullStacks::Code& FullStacks::code_at(Address address) {
  const auto [place, fresh] = code_.try_emplace(chunks_.lasting_address(address));
  Code& code = place->second;
  if (!fresh) return code;
  if (resolver_.is_launcher(address)) return code = {Role::kLauncher, {}};
  if (resolver_.is_in_runtime(address)) return code = {Role::kRuntime, {}};
  if (resolver_.is_preload_library(address.module)) return code = {Role::kWrapper, {}};
  const LocationId location = resolver_.location_of(address);
  if (const FunctionId function = resolver_.instrumented_at(address); function != kNone) {
    const bool is_light = interner_.profile().functions[function].light;
    return code = {is_light ? Role::kPlain : Role::kInstrumented, {function, location}, address};
  }
  return code = {Role::kPlain,
                 {resolver_.uninstrumented_at(address, Resolver::Nameless::kApart), location},
                 address};
}

Id FullStacks::add_path(Id caller, const Code& code, bool repeats) {
  paths_.push_back({&code, caller, caller != kNone ? paths_[caller].depth + 1 : 1, repeats});
  return static_cast<Id>(paths_.size() - 1);
}

// Deep recursion folds back to an earlier turn, if that drops no frame but repeated ones. So every
// function and call stays on the stack.
Id FullStacks::extend(Id caller, const Code& code, bool crosses) {
  if (code.ends_walk(crosses)) return add_path(kNone, code, false);
  if (code.role == Role::kWrapper) return caller;
  bool drops_only_repeats = true;
  bool repeats = false;
  for (Id id = caller; id != kNone && paths_[id].depth > kExactDepth && !repeats;
       id = paths_[id].caller) {
    repeats = paths_[id].code == &code;
    if (repeats && drops_only_repeats) return id;
    drops_only_repeats &= paths_[id].repeats;
  }
  if (caller != kNone && paths_[caller].depth == kGreatestDepth)
    return add_path(add_path(kNone, placeholder(kIncompleteStack), false), code, false);
  return add_path(caller, code, repeats);
}

Id FullStacks::walk(const SparseStack& stack, const Code& sampled, bool crosses) {
  std::vector<Junction> frames{{kNone, &sampled, 0, 0, crosses}};  // innermost first
  std::optional<Id> known;
  Address last;
  Id last_chunk = kNone;
  std::uint64_t last_pointer = 0;
  const auto visit = [&](const Unwinder::Frame& frame) {
    if (frame.stack_pointer <= std::exchange(last_pointer, frame.stack_pointer)) return false;
    if (frame.interrupted) frames.back().code = &placeholder("[signal]");
    const Code& code = code_at({static_cast<Id>(frame.module.tag), frame.offset});
    last = {static_cast<Id>(frame.module.tag), frame.offset};
    // One junction in each chunk is enough for walks to meet soon.
    const Id chunk = stack.chunk_from(frame.stack_pointer);
    const Junction junction{chunk != std::exchange(last_chunk, chunk) ? chunk : kNone, &code,
                            frame.stack_pointer, frame.frame_pointer, crosses};
    if (junction.chunk != kNone) {
      if (const auto found = junctions_.find(junction); found != junctions_.end()) {
        known = found->second;
        return false;
      }
    }
    frames.push_back(junction);
    return !code.ends_walk(crosses);
  };
  bool whole = sampled.ends_walk(crosses) || resolver_.unwinder().walk(stack, visit) ||
               frames.back().code->ends_walk(crosses) || known;
  // Two kinds of outermost frame have no unwind tables. makecontext plants a return address that is
  // the first byte of a function, and the loader calls constructors from the very top of the stack.
  if (!whole && last.module != kNone) {
    const Binary& binary = resolver_.binary_of(last.module);
    const bool has_tables = binary.function_start(last.offset).has_value();
    const bool is_fiber = !has_tables && binary.function_start(last.offset + 1);
    if (is_fiber) frames.back().code = &placeholder("[fiber]");
    whole = is_fiber || (!has_tables && stack.is_empty_from(last_pointer));
  }
  Id path = whole ? known.value_or(kNone) : add_path(kNone, placeholder(kIncompleteStack), false);
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    path = extend(path, *frame->code, crosses);
    if (frame->chunk != kNone) junctions_.emplace(*frame, path);
  }
  return path;
}

bool FullStacks::list_frames(Id path, bool has_context, std::vector<SampledFrame>& frames) const {
  const Profile& profile = interner_.profile();
  std::vector<const Code*> codes;
  for (; path != kNone; path = paths_[path].caller) codes.push_back(paths_[path].code);
  frames.reserve(codes.size());
  bool is_whole = true;
  bool met_instrumented = false;
  Address site;
  for (auto code = codes.rbegin(); code != codes.rend(); ++code) {
    const Role role = (*code)->role;
    const Address address = (*code)->address;
    if (role == Role::kPlain && profile.functions[(*code)->frame.function].has_contexts()) {
      // It is a PLT entry on the way to a context, and so still its caller's time.
    } else if (role == Role::kPlain || role == Role::kInstrumented) {
      sites_.append(address.module != kNone ? site : Address(), address, (*code)->frame, frames);
      site = address;
      met_instrumented |= role == Role::kInstrumented;
    } else if (role == Role::kRuntime || (has_context && !met_instrumented)) {
      frames.clear();  // on a worker, what lies above the launcher is no caller of the region
      is_whole = false;
    } else if (has_context) {
      while (is_in_openmp_library(profile, frames.back().function) &&
             !profile.functions[frames.back().function].instrumented) {
        frames.pop_back();
      }
    }
  }
  return is_whole;
}

// As in the default build, a thread begins with its first instrumented function, unless the program
// itself has code above that.
void FullStacks::drop_start_up_frames(std::vector<SampledFrame>& frames) const {
  const Profile& profile = interner_.profile();
  const auto starts_up = [&](const SampledFrame& frame) {
    const Function& function = profile.functions[frame.function];
    const std::string& path = profile.objects[function.object].path;
    return !function.instrumented && function.symbol != kIncompleteStack &&
           (&frame == frames.data() || is_system_library(path) ||
            function.symbol.starts_with("__libc_start") || function.symbol == "start_thread" ||
            function.symbol == "execute_native_thread_routine");
  };
  const auto first = std::ranges::find_if_not(frames, starts_up);
  if (first != frames.end() && profile.functions[first->function].light)
    frames.erase(frames.begin(), first);
}

std::optional<FunctionId> FullStacks::resolve(Address sampled, Cursor& tail, bool crosses,
                                              Sample& sample) {
  const Code& code = code_at(sampled);
  const bool in_plt = code.role == Role::kPlain && resolver_.instrumented_at(sampled) == kNone &&
                      resolver_.is_in_plt(sampled);
  SparseStack stack(chunks_, sampled, in_plt);
  stack.machine = machine_;
  if (!stack.read(tail)) return std::nullopt;
  const Id path = walk(stack, code, crosses);
  const Profile& profile = interner_.profile();
  const auto is_instrumented = [&](const SampledFrame& frame) {
    return profile.functions[frame.function].has_contexts();
  };
  Id top = path;
  while (top != kNone && !paths_[top].code->ends_walk(/*crosses=*/false)) top = paths_[top].caller;
  if (code.role == Role::kWrapper || code.role == Role::kLauncher ||
      (top != kNone && paths_[top].code->role == Role::kRuntime)) {
    sample.in_runtime = true;
    return FunctionId();
  }

  std::vector<SampledFrame> frames;
  const bool has_context = profile.contexts[frame_of(profile, sample.context)].parent != kNone;
  const bool is_whole = list_frames(path, has_context, frames);
  if (profile.processes.back().has_light_code) drop_start_up_frames(frames);
  const auto below = std::find_if(frames.rbegin(), frames.rend(), is_instrumented).base();
  sample.below.assign(below, frames.end());
  if (below == frames.begin()) return FunctionId();
  const SampledFrame reached = below[-1];
  sample.location = reached.location;
  if (crosses && has_context) add_context_path(profile, {frames.begin(), below}, is_whole, sample);
  return reached.function;
}

std::optional<Id> FullStacks::path_of(Address sampled, Cursor& tail) {
  SparseStack stack(chunks_, sampled, /*in_plt=*/false);
  stack.machine = machine_;
  if (!stack.read(tail)) return std::nullopt;
  return walk(stack, code_at(sampled), /*crosses=*/true);
}

std::vector<SampledFrame> FullStacks::frames_of(Id path, Id other) const {
  const auto steps_to = [&](Id id) {
    std::vector<Id> steps;
    for (; id != kNone; id = paths_[id].caller) steps.push_back(id);
    std::ranges::reverse(steps);
    return steps;
  };
  const std::vector<Id> own = steps_to(path);
  const std::vector<Id> others = steps_to(other);
  const auto code_of = [&](Id id) { return paths_[id].code; };
  const auto parting = std::ranges::mismatch(own, others, {}, code_of, code_of).in1;
  // Stacks that have nothing in common tell nothing about each other.
  if (parting != own.begin() && parting != own.end()) path = *parting;
  std::vector<SampledFrame> frames;
  list_frames(path, /*has_context=*/false, frames);
  if (interner_.profile().processes.back().has_light_code) drop_start_up_frames(frames);
  return frames;
}

}  // namespace arcprof::profile
