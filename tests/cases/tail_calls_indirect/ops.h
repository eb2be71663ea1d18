#pragma once

struct state {
  long left;
  long sum;
};

typedef struct state (*op)(long left, long sum);
extern op table[2];

struct state op_other(long left, long sum);
struct state op_library(long left, long sum);
