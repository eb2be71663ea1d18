#include "ops.h"

struct state op_other(long left, long sum) { return op_library(left, sum + 2); }
