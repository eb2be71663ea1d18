// What entry_points.S needs to know of C++ structures. edge_cache.cpp checks every figure.
#pragma once

// NOLINTBEGIN(*-macro-to-enum, *-macro-usage): the assembler reads these too
#define DESCRIPTOR_LINE_AND_NUMBER 16
#define THREAD_CURRENT 8
#define THREAD_LAST_TICK 16
#define THREAD_OVERHEAD 24
#define THREAD_SELF 80
#define THREAD_EDGE_CACHE 88
#define THREAD_JOURNAL_DUE 112
#define THREAD_DURATIONS 120
#define NODE_THREAD 8
#define NODE_PARENT 12
#define NODE_FUNCTION 16
#define NODE_ROW 24
#define NODE_SLOTS 28
#define NODE_TICKS 32
#define NODE_INTERVALS 40
#define NODE_ENTERED_AT 56
#define EDGE_CALLER 8
#define EDGE_CALLEE 12
#define EDGE_CALLS 32
#define EDGE_TICKS 40
#define EDGE_SLOWEST 48
#define EDGE_SLOWEST_AT 56
#define THRESHOLDS_SHORT_CALL 0
#define THRESHOLDS_LONG_INTERVAL 8
#define SAMPLER_CHECK_BIT 24

#define DURATIONS_SHIFT 12
#define DURATIONS_COUNTERS 64
#define DURATIONS_MULTIPLIER 0x9e3779b97f4a7c15
#define DURATION_BUCKET_BITS 4
#define DURATION_FUNCTION_SHIFT 36
#define DURATION_MARK_BIT 62

#define CACHE_BITS 12
#define CACHE_MULTIPLIER 0x61c88647
#define CACHE_HASH_SHIFT 24
#define CACHE_ENTRIES 32

// A timed call's token: the sign bit, its edge, and the low bits of its start.
#define TOKEN_START_BITS 37
// NOLINTEND(*-macro-to-enum, *-macro-usage)
