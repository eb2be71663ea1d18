#include <algorithm>
#include <array>
#include <protozero/pbf_writer.hpp>
#include <unordered_map>

#include "tools/formats/common/text.h"
#include "tools/formats/export/writers.h"
#include "tools/profile/model/heap_metrics.h"
#include "tools/support/error.h"
#include "tools/support/gzip.h"

namespace arcprof::formats {
namespace {

using Message = protozero::pbf_writer;

// The fields of profile.proto.
enum ProfileField : protozero::pbf_tag_type {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kString = 6,
  kTimeNanos = 9,
  kDurationNanos = 10,
  kPeriodType = 11,
  kPeriod = 12,
  kComment = 13,
  kDefaultSampleType = 14,
};
enum ValueTypeField : protozero::pbf_tag_type { kType = 1, kUnit = 2 };
enum SampleField : protozero::pbf_tag_type { kLocations = 1, kValues = 2, kLabel = 3 };
enum LabelField : protozero::pbf_tag_type { kKey = 1, kLabelText = 2, kNumber = 3 };
enum MappingField : protozero::pbf_tag_type {
  kMappingId = 1,
  kPath = 5,
  kHasFunctions = 7,
  kHasFiles = 8,
  kHasLines = 9,
};
enum LocationField : protozero::pbf_tag_type { kLocationId = 1, kInMapping = 2, kLine = 4 };
enum LineField : protozero::pbf_tag_type { kOfFunction = 1, kLineNumber = 2 };
enum FunctionField : protozero::pbf_tag_type {
  kFunctionId = 1,
  kName = 2,
  kSystemName = 3,
  kFile = 4,
  kStartLine = 5,
};

constexpr std::size_t kBufferSize = 1 << 16;

// Each sample repeats its callers, so the size grows with the square of the depth.
void refuse_too_many_frames(const analysis::CallTree& tree) {
  constexpr std::uint64_t kMostFrames = 1'000'000'000;
  std::vector<std::uint32_t> depths(tree.nodes.size());
  std::uint64_t frames = 0;
  for (const NodeId id : tree.nodes.ids()) {
    const NodeId parent = tree.nodes[id].parent;
    frames += depths[id] = parent == kNone ? 1 : depths[parent] + 1;
  }
  if (frames <= kMostFrames) return;
  throw Error(
      "its stacks have over a billion frames, too many for pprof. Choose a part with --focus or "
      "--hide, or export html or callgrind");
}

class PprofWriter {
 public:
  explicit PprofWriter(const Results& results)
      : results_(results), profile_(results.profile), tree_(results.tree) {
    string("");
    for (const MetricId id : profile::shown_metrics(profile_)) {
      if (std::ranges::count(metrics_, id) == 0) metrics_.push_back(id);
    }
  }

  std::string write(analysis::NameLength length) {
    add_header();
    add_mappings();
    add_functions(length);
    for (const profile::Thread& thread : profile_.threads) labels_.push_back(labels_of(thread));
    find_call_sites();
    add_samples();
    gzip_.add(buffer_);
    return gzip_.finish();
  }

 private:
  // Fields may come in any order, so strings and locations are written as they are first needed.
  void add(ProfileField field, const std::string& bytes) {
    Message(buffer_).add_bytes(field, bytes);
    if (buffer_.size() < kBufferSize) return;
    gzip_.add(buffer_);
    buffer_.clear();
  }

  using Numbers = std::initializer_list<std::pair<protozero::pbf_tag_type, std::uint64_t>>;

  static std::string encode(Numbers fields) {
    std::string bytes;
    for (const auto& [field, value] : fields) Message(bytes).add_uint64(field, value);
    return bytes;
  }

  std::uint64_t string(std::string_view raw) {
    const auto [entry, is_new] = strings_.try_emplace(printable(raw), strings_.size());
    if (is_new) add(kString, entry->first);
    return entry->second;
  }

  // Viewers and stores of profiles know these by the names that Go gives them.
  std::uint64_t type_of(MetricId id) {
    const std::string& name = profile_.metrics[id].name;
    return string(id == kRunning                     ? "cpu"
                  : id == kWaiting                   ? "wait"
                  : name == profile::kAllocations    ? "alloc_objects"
                  : name == profile::kAllocatedBytes ? "alloc_space"
                  : name == profile::kLeakedBlocks   ? "inuse_objects"
                  : name == profile::kLeakedBytes    ? "inuse_space"
                                                     : name);
  }

  void add_value_type(ProfileField field, MetricId id) {
    constexpr std::array kUnits{"nanoseconds", "count", "bytes"};
    const char* unit = kUnits[static_cast<std::size_t>(profile_.metrics[id].unit)];
    add(field, encode({{kType, type_of(id)}, {kUnit, string(unit)}}));
  }

  void add_header() {
    const MetricId usual = results_.chosen_or(kRunning).id;
    if (usual == kElapsed) metrics_.push_back(usual);
    for (const MetricId id : metrics_) add_value_type(kSampleType, id);
    add_value_type(kPeriodType, kRunning);
    std::uint64_t start = UINT64_MAX;
    std::uint64_t end = 0;
    for (const profile::Process& process : profile_.processes) {
      const std::uint64_t begun = std::max<std::int64_t>(process.start_unix_ns, 0);
      start = std::min(start, begun);
      end = std::max(end, begun + whole_number(process.elapsed_ns));
    }
    const std::string fields = encode({{kTimeNanos, start},
                                       {kDurationNanos, end - start},
                                       {kPeriod, 1},
                                       {kDefaultSampleType, type_of(usual)}});
    buffer_ += fields;
    for (const auto* sentences : {&results_.filtered.notes, &results_.warnings}) {
      for (const std::string& sentence : *sentences) {
        const std::uint64_t comment = string(sentence);
        Message(buffer_).add_uint64(kComment, comment);
      }
    }
  }

  // The executable comes first. The flags keep pprof from looking for the binaries.
  void add_mappings() {
    for (const bool executable : {true, false}) {
      for (Id id = 0; id < profile_.objects.size(); ++id) {
        const std::string& path = profile_.objects[id].path;
        if ((path == profile_.processes.front().program) != executable) continue;
        add(kMapping, encode({{kMappingId, id + 1},
                              {kPath, string(path)},
                              {kHasFunctions, 1},
                              {kHasFiles, 1},
                              {kHasLines, 1}}));
      }
    }
  }

  void add_functions(analysis::NameLength length) {
    const std::vector<std::string> names = distinct_names(results_, length);
    for (const VertexId id : results_.graph.vertices.ids())
      files_.emplace_back(results_.function(id).file);
    // Only its samples tell where an uninstrumented function is.
    for (const analysis::Line& line : tree_.lines) {
      std::string_view& file = files_[vertex_of(line.node)];
      if (file.empty() && line.location != kNone)
        file = profile_.locations[line.location].back().file;
    }
    for (const VertexId id : results_.graph.vertices.ids()) {
      const profile::Function& function = results_.function(id);
      // pprof takes a name that equals the symbol for raw, and cuts whatever is in brackets.
      const bool at_risk = names[id] == printable(function.symbol) &&
                           names[id].find_first_of("<>()[]:") != std::string::npos;
      add(kFunction, encode({{kFunctionId, id + 1},
                             {kName, string(names[id])},
                             {kSystemName, string(at_risk ? "" : function.symbol)},
                             {kFile, string(files_[id])},
                             {kStartLine, function.line}}));
    }
  }

  std::string labels_of(const profile::Thread& thread) {
    const profile::Process& process = profile_.processes[thread.process];
    std::string bytes;
    const auto add_label = [&](const char* key, LabelField field, std::uint64_t value) {
      if (value != 0)
        Message(bytes).add_bytes(kLabel, encode({{kKey, string(key)}, {field, value}}));
    };
    add_label("thread", kLabelText, string(thread.name));
    add_label("process", kLabelText, string(analysis::base_name(process.program)));
    if (thread.merged) return bytes;
    add_label("pid", kNumber, process.pid);
    if (thread.pooled == 1) add_label("tid", kNumber, thread.tid);
    add_label("host", kLabelText, string(process.host));
    // As text, since readers drop a number that is 0.
    if (process.rank) add_label("rank", kLabelText, string(std::to_string(*process.rank)));
    return bytes;
  }

  [[nodiscard]] VertexId vertex_of(NodeId node) const {
    return results_.graph.vertex_of[tree_.nodes[node].function];
  }

  // Inlined frames are left out, so that each function's figures are those of the report.
  [[nodiscard]] std::uint32_t line_in(NodeId node, LocationId location) const {
    if (location == kNone) return 0;
    const profile::SourceFrame& frame = profile_.locations[location].back();
    return frame.file == files_[vertex_of(node)] ? frame.line : 0;
  }

  std::uint32_t location(NodeId node, std::uint32_t line) {
    const VertexId vertex = vertex_of(node);
    const auto [entry, is_new] = locations_.try_emplace(
        std::uint64_t{vertex} << 32U | line, static_cast<std::uint32_t>(locations_.size() + 1));
    if (is_new) {
      const profile::ObjectId object = results_.function(vertex).object;
      std::string bytes =
          encode({{kLocationId, entry->second}, {kInMapping, object == kNone ? 0 : object + 1}});
      Message(bytes).add_bytes(kLine, encode({{kOfFunction, vertex + 1}, {kLineNumber, line}}));
      add(kLocation, bytes);
    }
    return entry->second;
  }

  // A node that was called from several lines has none.
  void find_call_sites() {
    std::vector<std::optional<std::uint32_t>> lines(tree_.nodes.size());
    for (const analysis::Call& call : tree_.calls) {
      if (call.caller == kNone || call.caller != tree_.nodes[call.callee].parent) continue;
      const std::uint32_t line = line_in(call.caller, call.site);
      lines[call.callee] = lines[call.callee].value_or(line) == line ? line : 0;
    }
    for (const NodeId id : tree_.nodes.ids()) {
      const NodeId parent = tree_.nodes[id].parent;
      call_sites_.push_back(parent == kNone ? 0 : location(parent, lines[id].value_or(0)));
    }
  }

  void add_samples() {
    profile::Columns<NodeId> unplaced;
    for (const LineId id : tree_.lines.ids()) {
      const NodeId node = tree_.lines[id].node;
      if (const std::uint32_t line = line_in(node, tree_.lines[id].location); line != 0) {
        add_sample(node, line, tree_.line_values[id]);
      } else {
        unplaced.add(node, tree_.line_values[id]);
      }
    }
    for (const NodeId id : tree_.nodes.ids()) {
      Values values = unplaced[id];
      values.add(kCalls, tree_.self.at(id, kCalls));
      add_sample(id, 0, values);
    }
  }

  void add_sample(NodeId node, std::uint32_t line, const Values& values) {
    llvm::SmallVector<std::uint64_t> numbers;
    for (const MetricId id : metrics_) numbers.push_back(whole_number(values[id]));
    if (std::ranges::count(numbers, 0) == std::ssize(numbers)) return;
    stack_.assign(1, location(node, line));
    for (NodeId id = node; call_sites_[id] != 0; id = tree_.nodes[id].parent) {
      stack_.push_back(call_sites_[id]);
    }
    sample_.clear();
    Message(sample_).add_packed_uint32(kLocations, stack_.begin(), stack_.end());
    Message(sample_).add_packed_uint64(kValues, numbers.begin(), numbers.end());
    add(kSample, sample_.append(labels_[tree_.nodes[node].thread]));
  }

  const Results& results_;
  const profile::Profile& profile_;
  const analysis::CallTree& tree_;
  std::vector<MetricId> metrics_{kCalls, kWaiting, kRunning};  // scripts rely on these places
  Gzip gzip_;
  std::string buffer_;
  std::unordered_map<std::string, std::uint64_t> strings_;
  std::unordered_map<std::uint64_t, std::uint32_t> locations_;  // by vertex and line
  std::vector<std::string_view> files_;                         // by vertex
  std::vector<std::string> labels_;                             // encoded, by thread
  std::vector<std::uint32_t> call_sites_;  // by node: a location in its parent, or 0
  std::vector<std::uint32_t> stack_;
  std::string sample_;
};

}  // namespace

std::string pprof(const Results& results, const ExportOptions& options) {
  refuse_too_many_frames(results.tree);
  return PprofWriter(results).write(options.names);
}

}  // namespace arcprof::formats
