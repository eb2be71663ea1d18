#include <stdio.h>
#include <stdlib.h>

static const char* volatile digit = "0"; /* decodes to 2 */

int main(void) {
  long total = 0;
  for (int i = 0; i < 250; i++) total += a64l(digit);
  printf("%ld\n", total);
  return 0;
}
