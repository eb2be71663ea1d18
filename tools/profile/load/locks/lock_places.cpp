#include "tools/profile/load/locks/lock_places.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <memory>
#include <span>

#include "names/names.h"
#include "tools/profile/load/code_reader.h"

namespace arcprof::profile {
namespace {

using CodePlaces = std::vector<CodePlace>;  // outermost first

bool has_part(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

bool is_of_system(const Profile& profile, const SampledFrame& frame) {
  const Function& function = profile.functions[frame.function];
  return !function.instrumented && function.object != kNone &&
         is_system_library(profile.objects[function.object].path);
}

// What the system's libraries lock is their caller's doing, if they have one.
std::span<const SampledFrame> without_system_frames(const Profile& profile,
                                                    std::span<const SampledFrame> frames) {
  std::size_t count = frames.size();
  while (count != 0 && is_of_system(profile, frames[count - 1])) --count;
  return count != 0 ? frames.first(count) : frames;
}

// The frame's function, and then those that were inlined into it.
CodePlaces places_in(const Profile& profile, const SampledFrame& frame) {
  CodePlaces places{{profile.functions[frame.function].symbol}};
  if (frame.location == kNone) return places;
  const Location& location = profile.locations[frame.location];
  places.back().file = location.back().file;
  places.back().line = location.back().line;
  for (auto inner = location.rbegin() + 1; inner != location.rend(); ++inner)
    places.push_back({inner->function, inner->file, inner->line});
  return places;
}

CodePlaces places_in(const Profile& profile, std::span<const SampledFrame> frames) {
  CodePlaces all;
  for (const SampledFrame& frame : frames)
    std::ranges::move(places_in(profile, frame), std::back_inserter(all));
  return all;
}

bool is_of_cpp_library(const CodePlace& place) {
  if (!place.file.empty())
    return has_part(place.file, "/include/") && has_part(place.file, "/c++/");
  const std::string name = names::bare_name(place.symbol);
  return name.starts_with("std::") || name.starts_with("__gthread_");
}

bool has_word_in_name(const CodePlace& place, std::initializer_list<const char*> wanted) {
  std::string words;
  unsigned char last = 0;
  for (const unsigned char letter : names::bare_name(place.symbol)) {
    if (std::isupper(letter) != 0 && std::islower(last) != 0) words += ' ';
    words += std::isalpha(letter) != 0 ? static_cast<char>(std::tolower(letter)) : ' ';
    last = letter;
  }
  words = ' ' + words + ' ';
  return std::ranges::any_of(wanted, [&](const char* word) { return has_part(words, word); });
}

// Such as CondVar::Wait or uv_cond_signal, but not wait_a_second or run_conditionally.
bool wraps_condition(const CodePlace& place) {
  return is_of_cpp_library(place) ||
         has_word_in_name(place, {" cond ", " condition ", " condvar "});
}

bool wraps_lock(const CodePlace& place) {
  return is_of_cpp_library(place) || has_word_in_name(place, {" lock ", " mutex ", " guard "});
}

template <typename IsWrapper>
CodePlace innermost_place(const CodePlaces& places, IsWrapper is_wrapper) {
  const auto own = std::find_if_not(places.rbegin(), places.rend(), is_wrapper);
  return own != places.rend() ? *own : places.back();
}

}  // namespace

Counter counter_for_holder(const Profile& profile, ContextId context,
                           std::vector<SampledFrame> frames) {
  frames.resize(without_system_frames(profile, frames).size());
  const auto counted = std::find_if(frames.rbegin(), frames.rend(), [&](const SampledFrame& frame) {
    return profile.functions[frame.function].has_contexts();
  });
  Counter counter{context};
  if (counted != frames.rend()) {
    ContextId holder = context;
    while (holder != kNone &&
           profile.contexts[frame_of(profile, holder)].function != counted->function) {
      holder = profile.contexts[holder].parent;
    }
    if (holder == kNone) return counter;
    counter = {holder, counted->location};
    frames.erase(frames.begin(), counted.base());
  } else if (profile.contexts[frame_of(profile, context)].parent != kNone) {
    return counter;  // the holder lies above all contexts, or the stack is not known that far
  }
  if (!frames.empty())
    counter.below = std::make_shared<std::vector<SampledFrame>>(std::move(frames));
  return counter;
}

CodePlace name_holder(const Profile& profile, const std::vector<SampledFrame>& frames,
                      SampledFrame at_release) {
  const std::span<const SampledFrame> own = without_system_frames(profile, frames);
  const CodePlaces taking = places_in(profile, own.back());
  std::size_t depth = 0;
  if (at_release.function == own.back().function) {
    const CodePlaces releasing = places_in(profile, at_release);
    while (depth + 1 < std::min(taking.size(), releasing.size()) &&
           taking[depth] == releasing[depth] &&
           taking[depth + 1].symbol == releasing[depth + 1].symbol) {
      ++depth;
    }
  } else {
    // It has jumped to the release, or there was none. Then only names tell which code is a
    // wrapper.
    while (depth + 1 < taking.size() && !wraps_lock(taking[depth + 1])) ++depth;
  }
  // The user's code may have been inlined into a template, as a lambda is into std::thread's.
  const auto inner = std::find_if_not(taking.begin() + static_cast<std::ptrdiff_t>(depth),
                                      taking.end(), is_of_cpp_library);
  return inner != taking.end() ? *inner
                               : innermost_place(places_in(profile, own), is_of_cpp_library);
}

CodePlace name_condition_user(const Profile& profile, const std::vector<SampledFrame>& frames) {
  return innermost_place(places_in(profile, without_system_frames(profile, frames)),
                         wraps_condition);
}

}  // namespace arcprof::profile
