#define NOINLINE __attribute__((noinline))
static volatile long sink;

static NOINLINE void lib_fast(void) { sink += 2; }
static NOINLINE void lib_slow(void) { sink += 1; }
static NOINLINE int lib_prefers_fast(void) { return sink == 0; }

/* Runs while the loader is still relocating, before any constructor. */
__attribute__((used)) static void (*lib_resolve(void))(void) {
  return lib_prefers_fast() ? lib_fast : lib_slow;
}
__attribute__((visibility("hidden"))) void lib_add(void) __attribute__((ifunc("lib_resolve")));

NOINLINE long lib_run(void) {
  for (int i = 0; i < 50; i++) lib_add();
  return sink;
}
