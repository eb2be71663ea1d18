#pragma once

#include <cstddef>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// How long a profile's lists were before a process was added to it.
struct Mark {
  explicit Mark(const Profile& profile)
      : threads(profile.threads.size()),
        contexts(profile.contexts.size()),
        edges(profile.edges.size()),
        arcs(profile.arcs.size()),
        samples(profile.samples.size()),
        counters(profile.counters.size()),
        timeline(profile.timeline.size()),
        latencies(profile.latencies.size()) {}

  std::size_t threads;
  std::size_t contexts;
  std::size_t edges;
  std::size_t arcs;
  std::size_t samples;
  std::size_t counters;
  std::size_t timeline;
  std::size_t latencies;
};

}  // namespace arcprof::profile
