// A tail call into another file, which must stay a jump.
#include "shop.h"

void relay(long cpu_ms) { spin(cpu_ms); }
