// Hooks for -finstrument-functions that only read the TSC: the floor for timing every call.
// They are hidden, so that each module calls its own copy directly.
#include <x86intrin.h>

#define HOOK __attribute__((no_instrument_function, visibility("hidden")))

static volatile unsigned long long last_reading;

HOOK void __cyg_profile_func_enter(void* function, void* call_site) {
  (void)function, (void)call_site;
  last_reading = __rdtsc();
}

HOOK void __cyg_profile_func_exit(void* function, void* call_site) {
  (void)function, (void)call_site;
  last_reading = __rdtsc();
}
