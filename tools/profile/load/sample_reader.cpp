#include "tools/profile/load/sample_reader.h"

#include <algorithm>
#include <functional>

#include "tools/profile/load/openmp.h"
#include "tools/profile/load/sampled_run.h"
#include "tools/support/limits.h"

namespace arcprof::profile {

using format::Kind;

bool SampleReader::take_excerpt(Cursor& tail, StackExcerpt& stack) {
  format::Excerpt excerpt{};
  if (!tail.take(excerpt) || excerpt.mappings > kMostMappings) return false;
  stack.machine = file_.header().machine;
  std::ranges::transform(excerpt.registers, stack.registers.begin(), std::bit_not());
  for (std::uint32_t count = 0; count < excerpt.mappings; ++count) {
    format::Mapping mapping{};
    if (!tail.take(mapping)) return false;
    const Id module = index_.find(mapping.object, Kind::kObject);
    if (module == kNone) return false;
    stack.modules.push_back(
        {mapping.start, mapping.end, mapping.bias, &resolver_.binary_of(module), module});
  }
  std::string_view bytes;
  if (excerpt.stack_size > kMostExcerptBytes - excerpt_bytes_ ||
      !tail.take_bytes(excerpt.stack_size, bytes)) {
    return false;
  }
  excerpt_bytes_ += bytes.size();
  stack.stack = bytes;
  for (char& byte : stack.stack) byte = static_cast<char>(~byte);
  return true;
}

bool SampleReader::take_shared_excerpt(format::Ref owner, StackExcerpt& stack) {
  const auto* raw = file_.find<format::Sample>(owner);
  if (raw == nullptr || (raw->flags & format::Sample::kHasExcerpt) == 0) return false;
  Cursor tail({reinterpret_cast<const char*>(raw + 1), raw->record.size - sizeof *raw});
  return take_excerpt(tail, stack);
}

bool SampleReader::read(const format::Sample& raw, RawRecord& record) {
  Sample sample;
  sample.context = index_.find<ContextId>(raw.node, Kind::kNode);
  const bool is_wait = (raw.flags & format::Sample::kBlocked) != 0;
  sample.count = is_wait ? 0 : raw.count;
  (is_wait ? sample.blocked_ns : sample.weight_ns) = static_cast<double>(raw.weight_ns);
  sample.in_kernel = (raw.flags & format::Sample::kInKernel) != 0;
  sample.in_hook = (raw.flags & format::Sample::kInHook) != 0;
  sample.in_runtime = (raw.flags & format::Sample::kInRuntime) != 0;
  const bool has_excerpt = (raw.flags & format::Sample::kHasExcerpt) != 0 || raw.excerpt != 0;
  const Id module = index_.find(raw.object, Kind::kObject);
  StackExcerpt stack;
  if (sample.context >= kDropped || (raw.object != 0 && module == kNone)) return false;
  if (has_excerpt && !(raw.excerpt != 0 ? take_shared_excerpt(raw.excerpt, stack)
                                        : take_excerpt(record.content, stack))) {
    return false;
  }
  if (module != kNone && (raw.flags & format::StackTip::kFlag) != 0) {
    const bool crosses = (raw.flags & format::Sample::kShowsCallbacks) != 0;
    const std::optional<FunctionId> reached =
        stacks_.resolve({module, raw.address}, record.content, crosses, sample);
    if (!reached) return false;
    place(sample, *reached);
  } else if (module != kNone) {
    place(sample,
          resolver_.resolve({module, raw.address}, has_excerpt ? &stack : nullptr, sites_, sample));
  } else if (raw.address == format::Sample::kGeneratedCode) {
    const Profile& profile = interner_.profile();
    if (has_full_stacks() && profile.contexts[frame_of(profile, sample.context)].parent == kNone)
      sample.below.push_back(stacks_.incomplete_frame());
    sample.below.push_back(
        {interner_.placeholder("[generated code]", interner_.object(kUnknownObject))});
  }
  if ((raw.flags & format::Sample::kInArcHook) != 0 && !sample.in_runtime)
    in_arc_hooks_.push_back(interner_.profile().samples.size());
  interner_.profile().samples.push_back(std::move(sample));
  return true;
}

std::optional<Sample> SampleReader::stack_at(format::Ref ref) {
  const auto* raw = file_.find<format::Sample>(ref);
  if (raw == nullptr || (raw->flags & format::StackTip::kFlag) == 0) return std::nullopt;
  RawRecord tail{
      Kind::kSample, ref, {reinterpret_cast<const char*>(raw + 1), raw->record.size - sizeof *raw}};
  if (!read(*raw, tail)) return std::nullopt;
  std::vector<Sample>& samples = interner_.profile().samples;
  Sample sample = std::move(samples.back());
  samples.pop_back();
  return sample;
}

// A sample names the oldest unfinished instruction, so a call itself hides behind the hook that
// follows it. Its return does not, as no arc hook runs at an exit. So each call gets back half of
// what a bare call and return cost, and the rest is the profiler's own time.
void SampleReader::take_out_arc_hooks(double runs) {
  Profile& profile = interner_.profile();
  double all_ns = 0;
  for (const std::size_t index : in_arc_hooks_) all_ns += profile.samples[index].weight_ns;
  if (all_ns <= 0) return;
  const double kept = std::min(runs * profile.processes.back().call_cost_ns / 2 / all_ns, 1.0);
  for (const std::size_t index : in_arc_hooks_) {
    Sample own;
    Sample& sample = profile.samples[index];
    own.context = sample.context;
    own.in_runtime = true;
    own.count = sample.count / 2;
    own.weight_ns = sample.weight_ns * (1 - kept);
    sample.count -= own.count;
    sample.weight_ns -= own.weight_ns;
    profile.samples.push_back(std::move(own));
  }
}

void SampleReader::finish(double arc_hooks) {
  take_out_arc_hooks(arc_hooks);
  if (!has_full_stacks()) return;
  Profile& profile = interner_.profile();
  // The header counts the samples that the runtime passed over, too.
  std::uint64_t kept = 0;
  for (std::size_t index = first_sample_; index < profile.samples.size(); ++index)
    kept += profile.samples[index].count;
  Process& process = profile.processes.back();
  process.timer_samples = std::min(process.timer_samples, kept);
  process.perf_samples = std::min(process.perf_samples, kept - process.timer_samples);
  if ((file_.header().flags & format::Header::kJoinsOpenMp) != 0)
    put_workers_under_openers(profile, first_sample_);
  add_unsampled_time(interner_, first_sample_);
}

// A function's first and last instructions run while its caller is current.
void SampleReader::place(Sample& sample, FunctionId reached) const {
  const std::vector<Context>& contexts = interner_.profile().contexts;
  const FunctionId own = contexts[frame_of(interner_.profile(), sample.context)].function;
  if (reached == own || reached == kNone) return;
  sample.callee = tree_.untimed_callee(sample.context, reached);
  if (sample.callee == kNone) sample.location = kNone;
}

}  // namespace arcprof::profile
