// The demangler's allocator, through which its parser makes every node. That lets it do two things.
//
// It puts a Choice in the place of each node that some style prints differently. With nothing left
// out, the tree prints exactly as LLVM's own does.
//
// It also estimates each node's printed length. A symbol can refer to its own earlier parts, so 300
// bytes of it can spell terabytes, and LLVM has no limit on that.
#pragma once

#include <memory_resource>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>

#include "names/nodes.h"

namespace arcprof::names {

// What is known about a node, since a Choice hides its kind.
struct Facts {
  double length = 0;
  bool is_std = false;         // it is the namespace std, or an inline one in that
  std::string_view in_std;     // X, if it is std::X or std::X<...>
  Node* as_scope = nullptr;    // how to print it before a ::, if that differs
  Node* enclosing = nullptr;   // the scope that it lies in
  NodeArray arguments;         // of a list of template arguments
  const Node* name = nullptr;  // of a function
  const Node* parameters = nullptr;
};

class Tree {
 public:
  void set_longest_name(double length) { limit_ = length; }
  [[nodiscard]] bool is_within_limit() const { return !exceeded_; }
  void give_up() { exceeded_ = true; }

  Facts& facts(const Node* node) { return facts_[node]; }
  Node* with_unknown_parameters(const Node* name, itanium::Qualifiers qualifiers,
                                itanium::FunctionRefQual reference);
  std::string print(const Node& node, Style style);

  // The parser calls these three.
  void reset() {}
  void* allocateNodeArray(std::size_t size) { return memory_.allocate(size * sizeof(void*)); }
  template <typename T, typename... Parts>
  Node* makeNode(Parts&&... parts) {
    const double length = estimate<T>(parts...);
    exceeded_ |= length > limit_;
    Node* node = build<T>(parts...);
    facts(node).length = length;
    return node;
  }

 private:
  template <typename T, typename... Parts>
  T* make(Parts&&... parts) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T(std::forward<Parts>(parts)...);
  }

  template <typename T, typename... Parts>
  Node* build(Parts... parts) {
    using std::is_same_v;
    const std::tuple all(parts...);
    if constexpr (is_same_v<T, itanium::NestedName>) {
      return nested_name(parts...);
    } else if constexpr (is_same_v<T, itanium::NameWithTemplateArgs>) {
      return instance(parts...);
    } else if constexpr (is_same_v<T, itanium::FunctionEncoding>) {
      return function(make<T>(parts...));
    } else if constexpr (is_same_v<T, itanium::ClosureTypeName>) {
      constexpr std::size_t kLast = sizeof...(parts) - 1;  // later versions have requires-clauses
      return lambda(make<T>(parts...), std::get<kLast / 2>(all), view_of(std::get<kLast>(all)));
    } else if constexpr (is_same_v<T, itanium::AbiTagAttr>) {
      return choice(kMarks, std::get<0>(all), make<T>(parts...));
    } else if constexpr (is_same_v<T, itanium::DotSuffix>) {
      return choice(kParameters, std::get<0>(all), make<T>(parts...));
#if LLVM_VERSION_MAJOR == 14
    } else if constexpr (is_same_v<T, itanium::StdQualifiedName>) {
      return nested_name(word("std"), parts...);
#else
    } else if constexpr (is_same_v<T, itanium::ModuleEntity>) {
      return choice(kMarks, std::get<1>(all), make<T>(parts...));
#endif
#if LLVM_VERSION_MAJOR >= 18
    } else if constexpr (is_same_v<T, itanium::MemberLikeFriendName>) {
      // The source declares such a friend in the class, but it is a member of the namespace.
      const auto [type, name] = all;
      Node* scope = facts(type).enclosing;
      return choice(kMarks, scope != nullptr ? nested_name(scope, name) : name, make<T>(parts...));
#endif
    } else {
      Node* node = make<T>(parts...);
      if constexpr (is_same_v<T, itanium::TemplateArgs>) {
        facts(node).arguments = std::get<0>(all);
      } else if constexpr (is_same_v<T, itanium::SpecialSubstitution>) {
        facts(node).in_std = view_of(node->getBaseName());
      } else if constexpr (is_same_v<T, itanium::ExpandedSpecialSubstitution>) {
        return standard_class(node, make<itanium::SpecialSubstitution>(kind_of(parts...)));
      }
      return node;
    }
  }

  template <typename Part>
  static itanium::SpecialSubKind kind_of(Part part) {
    if constexpr (std::is_pointer_v<Part>) {
      itanium::SpecialSubKind kind{};
      part->match([&](itanium::SpecialSubKind found) { kind = found; });
      return kind;
    } else {
      return part;
    }
  }

  Node* word(std::string_view text) { return make<itanium::NameType>(text_of(text)); }
  Node* choice(Part part, const Node* without, const Node* whole) {
    return make<Choice>(style_, part, without, whole);
  }
  NodeArray array_of(Node* node) { return {make<Node*>(node), 1}; }

  Node* nested_name(Node* scope, Node* name);
  Node* instance(Node* name, Node* arguments);
  Node* standard_class(Node* expanded, Node* abbreviated);
  itanium::FunctionEncoding* signature(const Node* name, Node* parameters,
                                       itanium::Qualifiers qualifiers,
                                       itanium::FunctionRefQual reference);
  Node* function(const itanium::FunctionEncoding* whole);
  Node* lambda(const Node* whole, NodeArray parameters, std::string_view number);

  template <typename T, typename... Parts>
  double estimate(const Parts&... parts) {
    if constexpr (std::is_same_v<T, itanium::ParameterPack>) {
      return longest_in_pack(parts...);
    } else if constexpr (std::is_same_v<T, itanium::ForwardTemplateReference>) {
      // What it names comes later, and may be a pack. Allow two, and neither in an expansion.
      largest_pack_ = std::max(largest_pack_, 4.0);
      return limit_ / 3;
    } else {
      constexpr bool kRepeats = std::is_same_v<T, itanium::ParameterPackExpansion> ||
                                std::is_same_v<T, itanium::SizeofParamPackExpr> ||
                                std::is_same_v<T, itanium::FoldExpr>;
      return (kPunctuation + ... + length_of(parts)) * (kRepeats ? largest_pack_ : 1);
    }
  }

  template <typename Part>
  double length_of(const Part& part) {
    if constexpr (std::is_convertible_v<Part, const Node*>) {
      return facts(part).length;
    } else if constexpr (std::is_same_v<Part, NodeArray>) {
      double length = 0;
      for (const Node* node : part) length += facts(node).length;
      return length;
    } else if constexpr (requires { part.size(); }) {
      return static_cast<double>(part.size());
    } else {
      return 0;
    }
  }

  double longest_in_pack(NodeArray pack);

  static constexpr double kPunctuation = 4;  // of a typical node

  std::pmr::monotonic_buffer_resource memory_{16 << 10};
  std::pmr::unordered_map<const Node*, Facts> facts_{&memory_};
  Style style_;
  double limit_ = 0;
  double largest_pack_ = 1;
  bool exceeded_ = false;
};

}  // namespace arcprof::names
