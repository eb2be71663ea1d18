// Usage: load PORT SECONDS
// Keeps the server on this machine's loopback busy from two connections, then prints how many
// requests it answered.
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { kConnections = 2, kMostRequests = 10000000 };

static struct sockaddr_in address = {.sin_family = AF_INET};
static time_t deadline;
static long answered;

static void* ask(void* unused) {
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  if (connection < 0 || connect(connection, (struct sockaddr*)&address, sizeof address) != 0) {
    perror("load: cannot reach the server");
    exit(1);
  }
  char reply[32];
  for (long request = 0; request < kMostRequests && time(NULL) < deadline; ++request) {
    dprintf(connection, request % 2 == 0 ? "primes 20000\n" : "collatz 1000\n");
    if (read(connection, reply, sizeof reply) <= 0) break;
    __atomic_add_fetch(&answered, 1, __ATOMIC_RELAXED);
  }
  close(connection);
  return unused;
}

int main(int count, char** arguments) {
  if (count != 3) {
    fputs("usage: load PORT SECONDS\n", stderr);
    return 2;
  }
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons((uint16_t)strtol(arguments[1], NULL, 10));
  deadline = time(NULL) + strtol(arguments[2], NULL, 10);
  pthread_t threads[kConnections];
  for (int index = 0; index < kConnections; ++index)
    pthread_create(&threads[index], NULL, ask, NULL);
  for (int index = 0; index < kConnections; ++index) pthread_join(threads[index], NULL);
  printf("%ld\n", answered);
  return 0;
}
