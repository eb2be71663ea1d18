// Shortens names to fit a column. This works on text, since a cell may hold any name with marks
// around it. A name that it takes apart wrongly is only shortened less well.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace arcprof {

// The least that still says which function it is: "Box::get" for ns::Box<int>::get(bool) const.
std::string class_and_function(std::string_view name);

// A name that does not fit loses its object, its namespaces, and then its parameters and template
// arguments. Its class and its function stay the longest.
std::string fit_name(std::string_view name, std::size_t columns);

struct NameToFit {
  std::string_view name;
  std::size_t columns;
};

// The same, but names that differ keep whatever tells them apart.
std::vector<std::string> fit_names(const std::vector<NameToFit>& names);

}  // namespace arcprof
