static volatile long sink;
void enlist(void);

__attribute__((constructor)) void early(void) {
  for (int i = 0; i < 100; i++) enlist();
  sink++;
}

__attribute__((destructor)) void late(void) {
  for (int i = 0; i < 100; i++) enlist();
  sink++;
}
