/* Built without the plugin. heavy() asks for nine tenths of the library's work. */
void work(long turns);

static volatile int sink;

__attribute__((noinline)) static void light(void) {
  for (int round = 0; round < 10; round++, sink++) work(1000000);
}

__attribute__((noinline)) static void heavy(void) {
  for (int round = 0; round < 10; round++, sink++) work(9000000);
}

int main(void) {
  light();
  heavy();
  return sink - 20;
}
