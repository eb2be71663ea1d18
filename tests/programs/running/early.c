/* Its constructor runs before that of the library which needs it, and calls into that one. */
long sum_up(int count);

long early_sum;

__attribute__((constructor)) static void call_early(void) { early_sum = sum_up(7); }
