#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void box_hidden(void) { sink++; }

/* Visible to the compiler, made local by the version script. */
__attribute__((visibility("default"))) NOINLINE void box_unlisted(void) {
  box_hidden();
  box_hidden();
  sink++;
}

__attribute__((visibility("default"))) NOINLINE long box_open(void) {
  box_unlisted();
  return sink;
}

/* Links only if this unused function is discarded. */
void box_missing(void);
NOINLINE void box_unused(void) {
  box_missing();
  sink++;
}
