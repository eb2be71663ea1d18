// The record of a merged file that holds one function's latency on one thread.
#pragma once

#include "tools/profile/file/merged_records.h"
#include "tools/profile/model/latency.h"

namespace arcprof::analysis {

profile::Fields latency_fields(const profile::Latency& latency);

// The file has declared that many threads and functions.
profile::Latency take_latency(profile::RecordReader& in, std::size_t threads,
                              std::size_t functions);

}  // namespace arcprof::analysis
