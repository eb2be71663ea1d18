#include "tail.h"

void third(long turns) { leaf(turns); }
long pang(long hops) { return ping(hops); }
