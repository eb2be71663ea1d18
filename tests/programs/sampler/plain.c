/* A library that was built without the plugin. */
#include <signal.h>
#include <sys/select.h>

void plain_handle(int signal, void (*handler)(int)) {
  sigaction(signal, &(struct sigaction){.sa_handler = handler}, 0);
}

int plain_wait_unmasked(void) {
  sigset_t none;
  sigemptyset(&none);
  return pselect(0, 0, 0, 0, &(struct timespec){.tv_nsec = 1000}, &none);
}
