// Almost nothing but calls: shows the bare cost of a hook.
__attribute__((noinline)) static long fib(int n) {
  if (n < 2) return n;
  long first = fib(n - 1);
  long second = fib(n - 2);
  // Keeps the compiler from turning the second call into a loop.
  __asm__ volatile("" : "+r"(second));
  return first + second;
}

long fib_run(int n) { return fib(n); }
