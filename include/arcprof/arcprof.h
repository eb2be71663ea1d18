/* For programs that are profiled with arcprof, in C or C++. It needs no library: without the
 * runtime a program builds and runs the same, and every call does nothing and returns 0.
 *
 * Any thread or signal handler may make any call. Each returns 0, or an errno value negated; errno
 * itself is left alone. */
#ifndef ARCPROF_ARCPROF_H
#define ARCPROF_ARCPROF_H

#ifdef __GNUC__
#pragma GCC system_header /* no warning option of the user's may fail on this file */
#endif

/* Keeps hooks out of a function. Its time still shows, through samples. The name is pasted because
 * the pass takes twice as long over a source that spells it out. */
#if defined(__clang__)
#define ARCPROF_NO_INSTRUMENT \
  __attribute__((no_profile_instrument_function, __no_instrument_##function__))
#elif defined(__GNUC__)
#define ARCPROF_NO_INSTRUMENT __attribute__((__no_instrument_##function__))
#else
#define ARCPROF_NO_INSTRUMENT
#endif

/* Names that end in an underscore are not for programs to use. */
#ifdef __GNUC__
#define ARCPROF_ALWAYS_INLINE_ __inline__ __attribute__((always_inline)) ARCPROF_NO_INSTRUMENT
#else
#define ARCPROF_ALWAYS_INLINE_
#endif
#define ARCPROF_INLINE_ static ARCPROF_ALWAYS_INLINE_

/* Compiled programs hold these numbers, so none ever changes. */
enum {
  ARCPROF_START_ = 1,
  ARCPROF_STOP_ = 2,
  ARCPROF_RESET_ = 3,
  ARCPROF_SNAPSHOT_ = 4,
  ARCPROF_IS_RECORDING_ = 5,
  ARCPROF_REGION_BEGIN_ = 6, /* returns a number for the name */
  ARCPROF_REGION_END_ = 7    /* takes that number, or 0 for any, in place of a text */
};

ARCPROF_INLINE_ int arcprof_call_(int request, const char* text);

/* Goes on recording, and adds to what has been recorded. ARCPROF_START=paused waits for this. */
ARCPROF_INLINE_ int arcprof_start(void) { return arcprof_call_(ARCPROF_START_, 0); }

/* Pauses recording, in all threads. */
ARCPROF_INLINE_ int arcprof_stop(void) { return arcprof_call_(ARCPROF_STOP_, 0); }

/* Forgets what has been recorded. It neither starts nor stops. */
ARCPROF_INLINE_ int arcprof_reset(void) { return arcprof_call_(ARCPROF_RESET_, 0); }

/* Writes the profile so far to a file, which every command of the tool can read. */
ARCPROF_INLINE_ int arcprof_snapshot(const char* path) {
  return arcprof_call_(ARCPROF_SNAPSHOT_, path);
}

/* 1 while recording; 0 while paused, and if this process is not profiled. */
ARCPROF_INLINE_ int arcprof_is_recording(void) { return arcprof_call_(ARCPROF_IS_RECORDING_, 0); }

/* A region is shown as if it were a function called from here. The name is copied. Regions nest
 * with each other and with calls: one that is left open ends when the function that it was
 * compiled into returns. */
ARCPROF_INLINE_ int arcprof_region_begin(const char* name) {
  const int result = arcprof_call_(ARCPROF_REGION_BEGIN_, name);
  return result < 0 ? result : 0;
}

/* Ends the innermost region, which the same function must have begun. */
ARCPROF_INLINE_ int arcprof_region_end(void) { return arcprof_call_(ARCPROF_REGION_END_, 0); }

/* Call this in an instrumented function as soon as a hand-written stack switch has come back to it,
 * on any thread. Calls that follow then get that function as their caller. swapcontext and longjmp
 * need no such call. It leaves only a mark for the pass, and no instruction. */
ARCPROF_INLINE_ void arcprof_stack_switched(void) {
#ifdef __GNUC__
  __asm__ __volatile__("/* arcprof: stack switched */");
#endif
}

#ifdef __cplusplus
extern "C++" {
namespace arcprof {

/* A region that lasts as long as this object: arcprof::Region parsing("parse"); */
class Region {
 public:
  ARCPROF_ALWAYS_INLINE_ explicit Region(const char* name)
      : number_(arcprof_call_(ARCPROF_REGION_BEGIN_, name)) {}
  ARCPROF_ALWAYS_INLINE_ ~Region() {
    if (number_ > 0) arcprof_call_(ARCPROF_REGION_END_, (const char*)(unsigned long)number_);
  }

 private:
  Region(const Region&);
  Region& operator=(const Region&);

  long number_; /* so that it never ends another region, if its own has ended already */
};

}  // namespace arcprof
}

/* A region from here to the end of the scope. */
#define ARCPROF_REGION(name) ::arcprof::Region ARCPROF_JOIN_(arcprof_region_, __LINE__)(name)
#define ARCPROF_JOIN_(a, b) ARCPROF_PASTE_(a, b)
#define ARCPROF_PASTE_(a, b) a##b
#endif

/* The rest is how the calls reach a runtime that may be linked, preloaded, loaded by dlopen or
 * absent. It is in this file so that a project can keep a copy of one header.
 *
 * The runtime has an ELF note that holds the distance to its one entry point. A weak symbol would
 * miss a runtime that is loaded later, and dlsym would make static links warn. */

#define ARCPROF_NOTE_NAME_ "arcprof api"

#if defined(__GNUC__) && defined(__linux__) && defined(__LP64__)

/* <link.h> would need _GNU_SOURCE, and would bring thousands of names with it. */
struct arcprof_segment_ {
  unsigned type, flags;
  unsigned long offset, address, physical_address, file_size, size, alignment;
};

struct arcprof_module_ {
  unsigned long bias;
  const char* name;
  const struct arcprof_segment_* segments;
  unsigned short segment_count;
};

extern int arcprof_each_module_(int (*visit)(struct arcprof_module_*, unsigned long, void*),
                                void* result) __asm__("dl_iterate_phdr")
    __attribute__((visibility("default")));

static __inline__ ARCPROF_NO_INSTRUMENT __attribute__((no_sanitize_address)) int
arcprof_search_module_(struct arcprof_module_* module, unsigned long size, void* result) {
  const unsigned long kNotes = 4, kHead = 12, kName = sizeof ARCPROF_NOTE_NAME_;
  const struct arcprof_segment_* segment = module->segments;
  (void)size;
  for (; segment != module->segments + module->segment_count; ++segment) {
    const unsigned long pad = segment->alignment == 8 ? 7 : 3;
    unsigned long at = module->bias + segment->address;
    const unsigned long end = at + segment->size;
    while (segment->type == kNotes && at + kHead + kName + sizeof(int) <= end) {
      const unsigned* sizes = (const unsigned*)at;
      const char* name = (const char*)(at + kHead);
      const unsigned long content = (at + kHead + sizes[0] + pad) & ~pad;
      unsigned long same = 0;
      while (same < kName && name[same] == ARCPROF_NOTE_NAME_[same]) ++same;
      if (same == kName) {
        *(unsigned long*)result = content + (unsigned long)(long)*(const int*)content;
        return 1;
      }
      at = (content + sizes[1] + pad) & ~pad;
    }
  }
  return 0;
}

extern int arcprof_process_id_(void) __asm__("getpid") __attribute__((visibility("default")));

/* One for each executable or library. */
struct arcprof_search_ {
  unsigned long entry; /* its address; 0 before the first search, and 1 if there is none */
  int process;         /* that searched first */
  int busy;
};
__attribute__((weak, visibility("hidden"))) struct arcprof_search_ arcprof_search_state_;

/* A library that is loaded later may bring the runtime, so the rare requests search again. But a
 * search takes the loader's lock, which a forked child or a signal handler may never get. */
static __inline__ ARCPROF_NO_INSTRUMENT unsigned long arcprof_find_entry_(int request) {
  struct arcprof_search_* state = &arcprof_search_state_;
  unsigned long entry = __atomic_load_n(&state->entry, __ATOMIC_ACQUIRE);
  if (entry == 0) {
    __atomic_store_n(&state->process, arcprof_process_id_(), __ATOMIC_RELAXED);
  } else if (entry != 1 || request >= ARCPROF_IS_RECORDING_ ||
             __atomic_load_n(&state->process, __ATOMIC_RELAXED) != arcprof_process_id_() ||
             __atomic_load_n(&state->busy, __ATOMIC_RELAXED) != 0) {
    return entry;
  }
  entry = 1;
  __atomic_fetch_add(&state->busy, 1, __ATOMIC_SEQ_CST);
  arcprof_each_module_(arcprof_search_module_, &entry);
  if (entry != 1 || __atomic_load_n(&state->entry, __ATOMIC_RELAXED) == 0)
    __atomic_store_n(&state->entry, entry, __ATOMIC_RELEASE);
  __atomic_fetch_sub(&state->busy, 1, __ATOMIC_SEQ_CST);
  return entry;
}

#ifdef __clang__
__attribute__((no_sanitize("cfi-icall", "function")))
#endif
ARCPROF_INLINE_ int
arcprof_call_(int request, const char* text) {
  const unsigned long entry = arcprof_find_entry_(request);
  int result = 0;
  if (entry != 1) result = ((int (*)(int, const char*))entry)(request, text);
  /* After a tail call, the caller's frame would be gone before the runtime saw it. */
  __asm__ __volatile__("" : "+r"(result));
  return result;
}

#else

ARCPROF_INLINE_ int arcprof_call_(int request, const char* text) {
  (void)request;
  (void)text;
  return 0;
}

#endif

#endif
