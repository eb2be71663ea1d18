// Finds the most frequent visitor in an invented log. docs/tutorial.md speeds it up.
#include <stdio.h>

#include "table.h"

int main(void) {
  unsigned random = 1;
  long most = 0;
  for (int visit = 0; visit < 300000; ++visit) {
    char name[16];
    random = random * 1664525U + 1013904223U;
    snprintf(name, sizeof name, "user%05u", (random >> 8) % 20000);
    const long count = count_name(name);
    if (count > most) most = count;
  }
  printf("the most frequent visitor came %ld times\n", most);
  return 0;
}
