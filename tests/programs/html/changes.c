// With -DAFTER, one function is called more often and one less, one is new and one is gone.
static volatile int sink;

#define FUNCTION(name, symbol)     \
  void name(void) __asm__(symbol); \
  __attribute__((noinline)) void name(void) { sink++; }

FUNCTION(same, "same")
FUNCTION(grows, "grows")
FUNCTION(shrinks, "shrinks")
FUNCTION(fresh, "</script><u>fresh")
FUNCTION(stale, "stale")

#define REPEAT(times, function) \
  for (int i = 0; i < (times); i++) function()

int main(void) {
  REPEAT(200, same);
#ifdef AFTER
  REPEAT(200, grows);
  REPEAT(50, shrinks);
  REPEAT(60, fresh);
#else
  REPEAT(100, grows);
  REPEAT(150, shrinks);
  REPEAT(38, stale);
#endif
  return 0;
}
