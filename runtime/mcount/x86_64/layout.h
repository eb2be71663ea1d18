// What entry_points.S needs to know of C++ structures. layout.cpp checks every
// figure.
#pragma once

// NOLINTBEGIN(*-macro-to-enum, *-macro-usage): the assembler reads these too
#define SHADOW_OWNER 0
#define SHADOW_TOP 8
#define SHADOW_LAST 24
#define SHADOW_RECENT 32
#define FRAME_PLACE 0
#define FRAME_SITE 8
#define FRAME_CALLER 16
#define FRAME_CALLEE 24
#define FRAME_TOKEN 32
#define FRAME_SIZE 40
#define ARC_RETURN_ADDRESS 8
#define ARC_HOOK 16
#define ARC_SITE 24
#define ARC_CALLER 32
#define ARC_CALLS 40
#define ARC_CALLEE 48

#define NO_EXIT 1
#define NEAR_ON_STACK 16384
#define RECENT_ARCS 2048
#define RECENT_MULTIPLIER 0x61c88647
// NOLINTEND(*-macro-to-enum, *-macro-usage)
