#pragma once

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

vector weigh(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h);

/* Adds the number of wrong lanes to a long. */
void* plain_check(void* wrong);
