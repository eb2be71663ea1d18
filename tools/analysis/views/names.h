// Names by which a reader can tell every function and object of a profile apart.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

inline constexpr std::size_t kUsualNameWidth = 60;

enum class NameLength : std::uint8_t { kShort, kFull };

struct FunctionName {
  std::string name;       // distinct within its object: "f(int)", "helper (a.c)", "g<...>() #2"
  std::string object;     // empty if it has none
  std::string qualified;  // "name@object", or the name alone in the first process's executable
};

// Indexed like Profile::objects: the base name, or the path where two objects share that.
std::vector<std::string> name_objects(const profile::Profile& profile);

// Indexed like CallGraph::vertices.
std::vector<FunctionName> name_functions(const profile::Profile& profile, const CallGraph& graph,
                                         NameLength length);

// Where GCC's debug information has no symbol for a function, it has a plain name such as get<int>.
std::string without_template_arguments(const std::string& plain_name);

// `symbol` is that of a SourceFrame.
std::string name_inlined(const std::string& symbol, NameLength length, std::size_t width);

std::string base_name(const std::string& path);

}  // namespace arcprof::analysis
