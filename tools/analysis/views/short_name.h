// Readable forms of demangled C++ names.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace arcprof::analysis {

inline constexpr std::size_t kUsualNameWidth = 60;

// The name as a programmer would write it: std::string, and no default allocators, inline or
// anonymous namespaces, ABI tags or return type. While it is longer than `width`, template
// arguments and then parameters give way to "...". What remains may still be longer.
std::string short_name(std::string_view demangled, std::size_t width);

// The qualified name alone: "ns::Box::get" for "int ns::Box<int>::get<0>(bool) const".
std::string bare_name(std::string_view demangled);

}  // namespace arcprof::analysis
