// EAST and WEST say how often each static `helper` is called, and NAP_MS how long `nap` takes.
#include <stdlib.h>

void east(int times);
void west(int times);
void library(int nap_ms);

static int setting(const char* name, int usual) {
  const char* value = getenv(name);
  return value != NULL ? (int)strtol(value, NULL, 10) : usual;
}

int main(void) {
  east(setting("EAST", 1000));
  west(setting("WEST", 3000));
  library(setting("NAP_MS", 0));
  if (setting("CRASH", 0)) abort();
  return 0;
}
