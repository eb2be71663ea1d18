// Compiled once by each clang, under another name each time.
inline volatile long sink;

extern "C" __attribute__((noinline)) inline void shared() { sink = sink + 1; }

#ifndef PART
#define PART part
#endif

extern "C" void PART() {
  shared();
  sink = sink + 1;
}
