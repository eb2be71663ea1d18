// With no argument, exports its own profile. With one, prints the profile of that name.
#include <arcprof/export.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <thread>

namespace {

volatile long sink;

void show(const char* what, int result) {
  std::printf("%s: %d %s\n", what, result, result != 0 ? arcprof_export_error() : "");
}

int print(const arcprof::Profile& profile) {
  if (!profile) std::printf("unreadable: %s\n", arcprof_export_error());
  for (const arcprof_function* function : profile.functions())
    std::printf("function %s %lld\n", function->name, static_cast<long long>(function->calls));
  for (const arcprof_arc* arc : profile.arcs()) {
    std::printf("arc %s %s %lld\n", arc->caller != nullptr ? arc->caller->name : "-",
                arc->callee->name, static_cast<long long>(arc->calls));
  }
  return profile ? 0 : 1;
}

}  // namespace

extern "C" __attribute__((noinline)) void leaf() { sink = sink + 1; }

extern "C" __attribute__((noinline)) void work(int calls) {
  for (int call = 0; call < calls; ++call) leaf();
  sink = 0;
}

int main(int count, char** arguments) {
  if (count > 1) {
    const arcprof::Profile profile = arcprof::Profile::read({arguments[1]});
    show("json", profile.write("json", "read.json"));
    return print(profile);
  }
  work(1234);
  errno = EDOM;
  show("callgrind", arcprof_export("callgrind", "callgrind.out"));
  if (errno != EDOM) return 3;
  std::thread other([] { arcprof_export("gmon", "gmon"); });
  const int json = arcprof_export("json", "own.json");
  other.join();
  show("json", json);
  show("format", arcprof_export("xml", "own.xml"));
  show("folder", arcprof_export("json", "no/such/folder"));
  int ends[2];
  if (pipe(ends) != 0) return 4;
  close(ends[0]);
  show("pipe", arcprof_export("json", ("/dev/fd/" + std::to_string(ends[1])).c_str()));
  std::thread cancelled([] {
    pthread_cancel(pthread_self());
    arcprof_export("json", "cancelled.json");
    pthread_testcancel();
  });
  cancelled.join();
  work(1);
  print(arcprof::Profile::of_this_process());

  Dl_info unwinder{};
  dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &unwinder);
  std::printf("exceptions: %s\n", unwinder.dli_fname);
  return 0;
}
