#include "tools/profile/model/demangle_cost.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <algorithm>
#include <memory_resource>
#include <type_traits>
#include <unordered_map>

namespace arcprof::profile {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

constexpr int kDeepestNesting = 256;
constexpr double kMostGrowth = 256;  // from the symbol to the estimate of its name
constexpr double kPunctuation = 4;   // of a typical node

// The parser's allocator. It sees each node's parts, and so can estimate its printed length.
class Scales {
 public:
  void set_limit(double limit) { limit_ = limit; }
  [[nodiscard]] bool is_within_limit() const { return !exceeded_; }

  void reset() {}
  void* allocateNodeArray(std::size_t size) { return memory_.allocate(size * sizeof(void*)); }

  template <typename T, typename... Parts>
  T* makeNode(Parts&&... parts) {
    double length = (kPunctuation + ... + length_of(parts));
    if constexpr (std::is_same_v<T, itanium::ParameterPack>) {
      length = longest_in_pack(parts...);
    } else if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion> ||
                         std::is_same_v<T, itanium::SizeofParamPackExpr> ||
                         std::is_same_v<T, itanium::FoldExpr>) {
      length *= largest_pack_;
    } else if constexpr (std::is_same_v<T, itanium::ForwardTemplateReference>) {
      // What it names comes later, and may be a pack. Allow two, and neither in an expansion.
      length = limit_ / 3;
      largest_pack_ = std::max(largest_pack_, 4.0);
    }
    exceeded_ |= length > limit_;
    T* node = new (memory_.allocate(sizeof(T), alignof(T))) T(std::forward<Parts>(parts)...);
    lengths_[node] = length;
    return node;
  }

 private:
  template <typename Part>
  double length_of(const Part& part) {
    if constexpr (std::is_convertible_v<Part, const Node*>) {
      return lengths_[part];
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      double length = 0;
      for (const Node* node : part) length += lengths_[node];
      return length;
    } else if constexpr (requires { part.size(); }) {
      return static_cast<double>(part.size());
    } else {
      return 0;
    }
  }

  // A pack prints one element for each round of the expansion around it.
  double longest_in_pack(itanium::NodeArray pack) {
    largest_pack_ = std::max(largest_pack_, static_cast<double>(pack.size()));
    double length = kPunctuation;
    for (const Node* node : pack) length = std::max(length, lengths_[node]);
    return length;
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<const Node*, double> lengths_{&memory_};
  double limit_ = 0;
  double largest_pack_ = 1;
  bool exceeded_ = false;
};

// Limits the rules of the grammar that can nest at every byte or two.
class Parser : public itanium::AbstractManglingParser<Parser, Scales> {
 public:
  using AbstractManglingParser::AbstractManglingParser;

  Node* parseType() { return nested(&AbstractManglingParser::parseType); }
  Node* parseExpr() { return nested(&AbstractManglingParser::parseExpr); }
  Node* parseTemplateArg() { return nested(&AbstractManglingParser::parseTemplateArg); }

 private:
  Node* nested(Node* (AbstractManglingParser::*rule)()) {
    if (depth_ == kDeepestNesting || !ASTAllocator.is_within_limit()) return nullptr;
    ++depth_;
    Node* node = (this->*rule)();
    --depth_;
    return node;
  }

  int depth_ = 0;
};

}  // namespace

bool is_cheap_to_demangle(std::string_view symbol) {
  Parser parser(symbol.data(), symbol.data() + symbol.size());
  parser.ASTAllocator.set_limit(kMostGrowth * static_cast<double>(symbol.size()));
  return parser.parse() != nullptr && parser.ASTAllocator.is_within_limit();
}

}  // namespace arcprof::profile
