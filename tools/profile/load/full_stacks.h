// Turns one file's whole stacks into frames. What stacks share is unwound once.
#pragma once

#include <unordered_map>
#include <vector>

#include "tools/profile/load/call_sites.h"
#include "tools/profile/load/sparse_stack.h"

namespace arcprof::profile {

// Stands above the frames of a stack whose outer ones are unknown.
inline constexpr char kIncompleteStack[] = "[incomplete stack]";

class FullStacks {
 public:
  FullStacks(const RecordIndex& index, Interner& interner, Resolver& resolver, CallSites& sites,
             std::uint32_t machine)
      : interner_(interner),
        resolver_(resolver),
        sites_(sites),
        machine_(machine),
        chunks_(index, resolver, resolver.unwinder()) {}

  // Returns whether the record made sense.
  bool read(const format::StackChunk& raw, format::Ref ref) { return chunks_.read(raw, ref); }

  // Like Resolver::resolve, with the stack that follows a sample. None if that makes no sense.
  // With `crosses`, the walk goes on past instrumented frames and gives the sample its path.
  std::optional<FunctionId> resolve(Address sampled, Cursor& tail, bool crosses, Sample& sample);

  // The whole stack that follows a sample, as an id for frames_of(). None if it makes no sense.
  std::optional<Id> path_of(Address sampled, Cursor& tail);
  // Outermost first, up to the first frame that is at another call in `other`. Either may be kNone.
  [[nodiscard]] std::vector<SampledFrame> frames_of(Id path, Id other) const;

  SampledFrame incomplete_frame() { return placeholder(kIncompleteStack).frame; }

 private:
  enum class Role : std::uint8_t { kPlain, kInstrumented, kRuntime, kWrapper, kLauncher };

  // What an address turns out to be.
  struct Code {
    Role role;
    SampledFrame frame;
    Address address{};  // none for a placeholder

    [[nodiscard]] bool ends_walk(bool crosses) const {
      return (role == Role::kInstrumented && !crosses) || role == Role::kRuntime;
    }
  };

  // A frame with its callers, up to the first that ends the walk.
  struct Path {
    const Code* code;
    Id caller;
    std::uint32_t depth;
    bool repeats;  // it is past the exact depth, and so is a caller with the same code
  };

  // From here on, a walk depends on nothing else.
  struct Junction {
    Id chunk;
    const Code* code;
    std::uint64_t stack_pointer;
    std::uint64_t frame_pointer;
    bool crosses;
    bool operator==(const Junction&) const = default;
  };
  struct HashJunction {
    std::size_t operator()(const Junction& junction) const;
  };

  const Code& placeholder(const std::string& name);
  const Code& code_at(Address address);
  Id walk(const SparseStack& stack, const Code& sampled, bool crosses);
  Id add_path(Id caller, const Code& code, bool repeats);
  Id extend(Id caller, const Code& code, bool crosses);
  // Outermost first. Returns whether they are all the frames of the context's path.
  bool list_frames(Id path, bool has_context, std::vector<SampledFrame>& frames) const;
  void drop_start_up_frames(std::vector<SampledFrame>& frames) const;

  Interner& interner_;
  Resolver& resolver_;
  CallSites& sites_;
  std::uint32_t machine_;
  StackChunks chunks_;
  std::unordered_map<std::uint64_t, Code> code_;  // by lasting address
  std::unordered_map<std::string, Code> placeholders_;
  std::vector<Path> paths_;
  std::unordered_map<Junction, Id, HashJunction> junctions_;
};

}  // namespace arcprof::profile
