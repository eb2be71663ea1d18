#include "tools/profile/model/metrics.h"

#include <fmt/core.h>

#include "tools/support/error.h"

namespace arcprof::profile {

Metrics::Metrics()
    : List{{"running", Unit::kNanoseconds, /*sampled=*/true},
           {"waiting", Unit::kNanoseconds},
           {"calls", Unit::kCount},
           {"elapsed", Unit::kNanoseconds, /*sampled=*/true},
           {"blocked", Unit::kNanoseconds},
           {"preempted", Unit::kNanoseconds, /*sampled=*/true},
           {.name = "running-variance", .internal = true},
           {.name = "library-call-waiting", .unit = Unit::kNanoseconds, .internal = true},
           {.name = "lock-waiting", .unit = Unit::kNanoseconds, .internal = true},
           {.name = "io-waiting", .unit = Unit::kNanoseconds, .internal = true},
           {.name = "sleeping", .unit = Unit::kNanoseconds, .internal = true},
           {.name = "idle", .unit = Unit::kNanoseconds, .internal = true}} {}

MetricId Metrics::find(std::string_view name) const {
  for (const MetricId id : ids()) {
    if ((*this)[id].name == name) return id;
  }
  return kNone;
}

MetricId Metrics::declare(const Metric& metric) {
  const MetricId id = find(metric.name);
  if (id == kNone) return add(metric);
  if ((*this)[id].unit != metric.unit) {
    throw Error(fmt::format("the profiles give the metric {} different units. Read them apart.",
                            metric.name));
  }
  (*this)[id].sampled |= metric.sampled;
  return id;
}

MetricMap Metrics::declare_all(const Metrics& others) {
  MetricMap new_ids;
  for (const Metric& metric : others) new_ids.push_back(declare(metric));
  return new_ids;
}

}  // namespace arcprof::profile
