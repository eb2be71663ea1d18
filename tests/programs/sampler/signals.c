/* Usage: signals [by_name] SCENARIO. Each uses CPU time, so that samples fall due, and prints what
   it saw. Those that block signals block all, or with by_name only the sampler's. */
#define _GNU_SOURCE
#include <arcprof/arcprof.h>
#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))

void plain_handle(int signal, void (*handler)(int));
int plain_wait_unmasked(void);

static volatile long sink;
static volatile sig_atomic_t handled;
static sigset_t all, none, urgent;
static const sigset_t* unwanted = &all;
static const struct timespec moment = {.tv_nsec = 1000};

NOINLINE void leaf(void) { sink++; }

NOINLINE void idle_leaf(void) { __asm__ volatile(""); }

INLINE long cpu_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

INLINE void spin(long us) {
  for (long end = cpu_us() + us; cpu_us() < end;) {
    for (int i = 0; i < 5000; i++) leaf();
  }
}

/* Long enough for the sampler to move from its timer to a perf event. */
NOINLINE void work(void) { spin(80000); }

static void on_signal(int signal) { handled += signal == SIGURG; }

static int count_entries(const char* path) {
  DIR* folder = opendir(path);
  if (folder == NULL) exit(1);
  int count = 0;
  for (struct dirent* entry; (entry = readdir(folder)) != NULL;) count += entry->d_name[0] != '.';
  closedir(folder);
  return count;
}

static void unnoticed(void) {
  int interrupted = 0;
  for (int i = 0; i < 500; i++) {
    spin(200);
    interrupted += nanosleep(&moment, NULL) != 0;
    interrupted += ppoll(NULL, 0, &moment, NULL) != 0;
  }
  /* One descriptor is that of the listing itself. */
  printf("%d interrupted, %d descriptors, %d thread\n", interrupted,
         count_entries("/proc/self/fd") - 1, count_entries("/proc/self/task"));
}

static void forbid_perf(unsigned answer) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, answer),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof code / sizeof *code, code};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    exit(1);
}

static void perf_refused(void) {
  forbid_perf(SECCOMP_RET_ERRNO | EPERM);
  unnoticed();
}

static void perf_fatal(void) {
  forbid_perf(SECCOMP_RET_KILL_PROCESS);
  unnoticed();
}

static void execs_without_perf(void) {
  forbid_perf(SECCOMP_RET_ERRNO | EPERM);
  execl("/proc/self/exe", "signals", "work", NULL);
}

static void own_handler(void) {
  work();
  int was_default = signal(SIGURG, on_signal) == SIG_DFL;
  work();
  raise(SIGURG);
  printf("default %d, handled %d\n", was_default, handled);
}

/* Samples may reach this handler, but it must stay in place, and the samples must stop. */
static void plain_handler(void) {
  work();
  plain_handle(SIGURG, on_signal);
  work();
  work();
  handled = 0;
  work();
  raise(SIGURG);
  printf("handled %d\n", handled);
}

static void ignored(void) {
  signal(SIGURG, SIG_IGN);
  work();
  printf("ignored %d\n", signal(SIGURG, SIG_DFL) == SIG_IGN);
}

static void reset_all(void) {
  for (int each = 1; each < 32; each++) signal(each, SIG_DFL);
  work();
  puts("done");
}

static void blocked(void) {
  sigprocmask(SIG_BLOCK, unwanted, NULL);
  work();
  puts("done");
}

static void blocked_for_a_while(void) {
  sigprocmask(SIG_BLOCK, unwanted, NULL);
  spin(80000);
  sigprocmask(SIG_SETMASK, &none, NULL);
  puts("done");
}

static void block_and_work(void) {
  work();
  sigprocmask(SIG_BLOCK, unwanted, NULL);
  work();
}

static void waits(void) {
  block_and_work();
  printf("%d\n", sigtimedwait(&all, NULL, &moment));
}

static void polls(void) {
  block_and_work();
  printf("%d\n", ppoll(NULL, 0, &moment, &none));
}

static void polls_in_library(void) {
  block_and_work();
  printf("%d\n", plain_wait_unmasked());
}

static void* read_signal(void* descriptor) {
  work();
  struct signalfd_siginfo info;
  printf("%d\n", read(*(int*)descriptor, &info, sizeof info) < 0 ? -1 : (int)info.ssi_signo);
  return NULL;
}

static void reads(void) {
  block_and_work();
  int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
  read_signal(&descriptor);
}

static void reads_blocking_late(void) {
  int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
  sigprocmask(SIG_BLOCK, unwanted, NULL);
  read_signal(&descriptor);
}

static void reads_in_thread(void) {
  sigprocmask(SIG_BLOCK, unwanted, NULL);
  int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
  pthread_t thread;
  pthread_create(&thread, NULL, read_signal, &descriptor);
  pthread_join(thread, NULL);
}

static void execs(void) {
  block_and_work();
  execlp("grep", "grep", "SigPnd", "/proc/self/status", NULL);
}

static int is_blocked(void) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, SIGURG);
}

NOINLINE void* serve(void* unused) {
  work();
  printf("worker %d\n", is_blocked());
  kill(getpid(), SIGURG);
  return unused;
}

/* The program, its children and sigwait must all find the signal blocked. */
static void server(void) {
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, serve, NULL);
  int signal = 0;
  sigwait(&all, &signal);
  pthread_join(thread, NULL);
  printf("main %d, got it %d\n", is_blocked(), signal == SIGURG);
  fflush(stdout);
  char* words[] = {"grep", "-c", "SigBlk:.*[4-7c-f].....$", "/proc/self/status", NULL};
  pid_t child = 0;
  posix_spawnp(&child, words[0], NULL, NULL, words, environ);
  waitpid(child, NULL, 0);
  execvp(words[0], words);
}

static void* call_until_told(void* unused) {
  while (!handled) idle_leaf();
  return unused;
}

static void steering(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(threads + i, NULL, call_until_told, NULL);
  for (int i = 0; i < 3000; i++) arcprof_stop(), arcprof_start();
  handled = 1;
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void use_a_megabyte(int signal) {
  volatile char bytes[1 << 20];
  for (size_t at = sizeof bytes; at > 0; at -= 1024) bytes[at - 1] = 1;
  handled = signal;
}

/* With no alternate stack, SA_ONSTACK means the thread's own. */
static void large_handler(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_a_megabyte, .sa_flags = SA_ONSTACK},
            NULL);
  raise(SIGUSR1);
  puts("done");
}

#define SCENARIO(name) {#name, name}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {
      SCENARIO(unnoticed),
      SCENARIO(perf_refused),
      SCENARIO(perf_fatal),
      SCENARIO(own_handler),
      SCENARIO(plain_handler),
      SCENARIO(ignored),
      SCENARIO(reset_all),
      SCENARIO(blocked),
      SCENARIO(blocked_for_a_while),
      SCENARIO(waits),
      SCENARIO(polls),
      SCENARIO(polls_in_library),
      SCENARIO(reads),
      SCENARIO(reads_blocking_late),
      SCENARIO(reads_in_thread),
      SCENARIO(execs),
      SCENARIO(execs_without_perf),
      SCENARIO(server),
      SCENARIO(steering),
      SCENARIO(large_handler),
      SCENARIO(work),
  };
  sigfillset(&all);
  sigemptyset(&none);
  sigaddset(&urgent, SIGURG);
  if (argc > 2) unwanted = &urgent;
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
    if (strcmp(scenarios[i].name, argv[argc - 1]) == 0) scenarios[i].run();
  }
  fprintf(stderr, "%ld\n", sink);
  return 0;
}
