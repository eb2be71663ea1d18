#include "ops.h"

struct state op_library(long left, long sum) { return table[left == 1](left - 1, sum + 3); }
