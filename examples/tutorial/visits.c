// Finds the most frequent visitor in an invented log. docs/tutorial.md speeds it up.
// Usage: visits [VISITS]
#include <stdio.h>
#include <stdlib.h>

#include "table.h"

int main(int argc, char** argv) {
  const int visits = argc > 1 ? atoi(argv[1]) : 300000;
  const unsigned users = visits < 15 ? 1 : visits / 15;
  unsigned random = 1;
  long most = 0;
  for (int visit = 0; visit < visits; ++visit) {
    char name[16];
    random = random * 1664525U + 1013904223U;
    snprintf(name, sizeof name, "user%05u", (random >> 8) % users);
    const long count = count_name(name);
    if (count > most) most = count;
  }
  printf("the most frequent visitor came %ld times\n", most);
  return 0;
}
