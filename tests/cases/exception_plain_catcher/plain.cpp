extern "C" void plain_relay(void (*job)()) {
  job();
  asm volatile("");
}

extern "C" int plain_try(void (*job)(), void (*recover)()) {
  try {
    job();
  } catch (int) {
    recover();
    return 1;
  }
  return 0;
}
