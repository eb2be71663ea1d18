#include "tools/analysis/views/rates.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace arcprof::analysis {
namespace {

using RatesByKey = std::map<std::pair<Id, Id>, Rates>;

Rates& rates_of(RatesByKey& all, Id function, Id thread, bool by_thread) {
  Rates& rates = all[{function, by_thread ? thread : kNone}];
  rates.function = function;
  if (std::ranges::find(rates.threads, thread) == rates.threads.end())
    rates.threads.push_back(thread);
  return rates;
}

std::vector<Rates> in_order(RatesByKey all, RateOrder order) {
  std::vector<Rates> list;
  list.reserve(all.size());
  for (auto& [key, rates] : all) list.push_back(std::move(rates));
  std::ranges::sort(list, std::greater{}, [order](const Rates& rates) {
    const double calls = rates.calls_per_second.value_or(0);
    const double first = order == RateOrder::kSelf    ? rates.self
                         : order == RateOrder::kTotal ? rates.total
                         : order == RateOrder::kWait  ? rates.wait
                                                      : calls;
    return std::tuple(first, rates.total, calls, rates.function, rates.threads.front());
  });
  return list;
}

double running_total_ns(const Node& node) {
  return std::max(node.total_ns - node.total_wait_ns, 0.0);
}

}  // namespace

Activity::Activity(const profile::Profile& interval)
    : profile_(&interval),
      tree_(attribute_time(interval)),
      interval_ns_(std::max(interval.processes.at(0).elapsed_ns, 1.0)) {}

void Activity::add_calls(Rates& rates, const Call& call) const {
  if (!call.count) return;
  rates.calls_per_second =
      rates.calls_per_second.value_or(0) + static_cast<double>(*call.count) * 1e9 / interval_ns_;
}

Rates Activity::whole_process() const {
  Rates rates;
  for (const Node& node : tree_.nodes) {
    rates.self += (node.self_ns - node.wait_ns) / interval_ns_;
    rates.wait += node.wait_ns / interval_ns_;
  }
  for (const Call& call : tree_.calls) add_calls(rates, call);
  return rates;
}

std::vector<Rates> Activity::functions(RateOrder order, bool by_thread) const {
  RatesByKey all;
  for (const Node& node : tree_.nodes) {
    Rates& rates = rates_of(all, node.function, node.thread, by_thread);
    rates.self += (node.self_ns - node.wait_ns) / interval_ns_;
    rates.wait += node.wait_ns / interval_ns_;
    rates.self_estimated |= node.self_estimated;
    if (!node.outermost) continue;
    rates.total += running_total_ns(node) / interval_ns_;
    rates.total_estimated |= node.total_estimated;
  }
  for (const Call& call : tree_.calls) {
    const Node& callee = tree_.nodes[call.callee];
    add_calls(rates_of(all, callee.function, callee.thread, by_thread), call);
  }
  return in_order(std::move(all), order);
}

std::vector<Rates> Activity::neighbours(Id function, RateOrder order, bool of_callers) const {
  RatesByKey all;
  for (const Call& call : tree_.calls) {
    const Node& callee = tree_.nodes[call.callee];
    const Id caller = call.caller != kNone ? tree_.nodes[call.caller].function : kNone;
    if ((of_callers ? callee.function : caller) != function) continue;
    Rates& rates = rates_of(all, of_callers ? caller : callee.function, callee.thread, false);
    add_calls(rates, call);
    const double share = callee.total_ns > 0 ? call.total_ns / callee.total_ns / interval_ns_ : 0;
    rates.self += share * (callee.self_ns - callee.wait_ns);
    rates.wait += share * callee.wait_ns;
    rates.total += share * running_total_ns(callee);
    rates.self_estimated |= callee.self_estimated;
    rates.total_estimated |= callee.total_estimated;
  }
  return in_order(std::move(all), order);
}

std::vector<Rates> Activity::callers(Id function, RateOrder order) const {
  return neighbours(function, order, /*of_callers=*/true);
}

std::vector<Rates> Activity::callees(Id function, RateOrder order) const {
  return neighbours(function, order, /*of_callers=*/false);
}

}  // namespace arcprof::analysis
