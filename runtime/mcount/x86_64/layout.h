// What hooked_entry_points.S needs to know of C++ structures. hooked_layout.cpp checks every
// figure.
#pragma once

// NOLINTBEGIN(*-macro-to-enum, *-macro-usage): the assembler reads these too
#define FRAMES_OWNER 0
#define FRAMES_TOP 8
#define FRAMES_LAST 24
#define FRAMES_RECENT 32
#define FRAME_PLACE 0
#define FRAME_SITE 8
#define FRAME_CALLER 16
#define FRAME_CALLEE 24
#define FRAME_TOKEN 32
#define FRAME_SIZE 40
#define STEP_RETURN_ADDRESS 8
#define STEP_HOOK 16
#define STEP_SITE 24
#define STEP_CALLER 32
#define STEP_CALLS 40
#define STEP_CALLEE 48

#define NO_EXIT 1
#define NEAR_ON_STACK 16384
#define RECENT_STEPS 2048
#define RECENT_MULTIPLIER 0x61c88647
// NOLINTEND(*-macro-to-enum, *-macro-usage)
