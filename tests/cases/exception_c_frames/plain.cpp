extern "C" void plain_throw() { throw 1; }

extern "C" int plain_try(void (*job)()) {
  try {
    job();
  } catch (int) {
    return 1;
  }
  return 0;
}
