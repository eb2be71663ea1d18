// Built without the plugin.
static volatile unsigned long sink;

void crunch(long rounds) {
  unsigned long value = sink;
  for (long i = 0; i < rounds; i++) value = (value * value * value * value + i) % 1000003;
  sink = value;
}
