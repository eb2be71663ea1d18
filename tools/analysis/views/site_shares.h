// How the call sites of one node divide its totals.
//
// The clock gives the elapsed time of each site's calls, but all else is known only for the node as
// a whole. Dividing that by elapsed time would show running time on a line that only sleeps. So the
// blocked time goes to the lines whose calls took about that long, or else to those with the
// longest calls. All other metrics follow the time that is left. This is an estimate wherever a
// node has several sites.
#pragma once

#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// Fractions of the callee's totals.
struct SiteShare {
  double elapsed = 0;  // as in call_shares()
  double blocked = 0;
  double rest = 0;
};

// For each call.
std::vector<SiteShare> site_shares(const CallTree& tree);

Values site_totals(const CallTree& tree, NodeId callee, const SiteShare& share);

}  // namespace arcprof::analysis
