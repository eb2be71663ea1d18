// Both libraries inline this, so dwz moves its description into their common file.
static inline unsigned long mix(unsigned long value) {
  for (int round = 0; round < 300; ++round) value = value * 31 + (value >> 7);
  return value;
}
