// Nodes that we add to the demangler's tree, so that one tree can be printed in several styles.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <string_view>

namespace arcprof::names {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;
using itanium::NodeArray;
using itanium::OutputBuffer;

// The parts of a name that a style can leave out.
enum Part : unsigned char {
  kReturnTypes = 1,        // and requires-clauses
  kMarks = 2,              // ABI tags, anonymous namespaces and modules
  kLibraryDetails = 4,     // inline namespaces, default allocators, and basic_string<char>
  kTemplateArguments = 8,  // with their brackets
  kParameters = 16,        // with their parentheses, and qualifiers such as const
};

struct Style {
  unsigned omitted = 0;
  // Lists that lie inside this many others, or more, are printed as "...".
  int elide_arguments_from = INT_MAX;
  int elide_parameters_from = INT_MAX;
  int depth = 0;  // of the list that is being printed
};

// The parser casts some nodes by their kind, but never those of this kind.
inline constexpr Node::Kind kOurKind = Node::KTemplateArgs;

// Before LLVM 17 this was not std::string_view.
using LlvmText = decltype(std::declval<Node>().getBaseName());

inline std::string_view view_of(LlvmText text) {
  return text.empty() ? std::string_view() : std::string_view(&*text.begin(), text.size());
}

inline LlvmText text_of(std::string_view view) { return {view.data(), view.size()}; }

// Prints `whole`, or `without` if the style leaves out the part in which they differ.
class Choice final : public Node {
 public:
  Choice(const Style& style, Part part, const Node* without, const Node* whole)
      : Node(kOurKind), style_(&style), part_(part), without_(without), whole_(whole) {}

  [[nodiscard]] LlvmText getBaseName() const override { return whole_->getBaseName(); }
  void printLeft(OutputBuffer& out) const override {
    ((style_->omitted & part_) != 0 ? without_ : whole_)->print(out);
  }

 private:
  const Style* style_;
  Part part_;
  const Node* without_;
  const Node* whole_;
};

// Template arguments or parameters, without their brackets.
class List final : public Node {
 public:
  List(Style& style, const int& elide_from, NodeArray items)
      : Node(kOurKind), style_(&style), elide_from_(&elide_from), items_(items) {}

  // Even an elided list is printed first, since that tells a pack expansion around it its length.
  void printLeft(OutputBuffer& out) const override {
    const std::size_t start = out.getCurrentPosition();
    ++style_->depth;
    items_.printWithComma(out);
    if (--style_->depth < *elide_from_) return;
    // A single word is hardly longer than the dots.
    if (std::all_of(out.getBuffer() + start, out.getBufferEnd() + 1,
                    [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; })) {
      return;
    }
    out.setCurrentPosition(start);
    out += "...";
  }

 private:
  Style* style_;
  const int* elide_from_;
  NodeArray items_;
};

}  // namespace arcprof::names
