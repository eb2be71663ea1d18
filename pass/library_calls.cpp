#include "pass/library_calls.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include <string>
#include <utility>

namespace arcprof::pass {
namespace {

using abi::LibraryCall;
using abi::Wait;
using Resume = CallNeeds::Resume;

// The lists give each function's plain name: see plain_name(). A wait in a function that they lack
// is still found, by timing its callers again (runtime/tree/retiming.h), but only if it recurs.

// These enter the kernel on nearly every call, so two clock readings add little.
constexpr char kSleeps[] =
    "sleep usleep nanosleep clock_nanosleep thrd_sleep sched_yield thrd_yield";
constexpr char kFileLocks[] = "flock lockf lockf64 semop semtimedop";
constexpr char kIdleCalls[] =
    "pause poll select epoll_wait accept accept4 msgrcv mq_receive mq_timedreceive "
    "wait waitpid waitid wait3 wait4 pclose "
    "pthread_join pthread_timedjoin_np pthread_clockjoin_np thrd_join pthread_barrier_wait "
    "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait "
    "_ZNSt6thread4joinEv _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE";
// Those that fork are here, since the runtime must look before the child's first hook does.
constexpr char kOtherSystemCalls[] =
    "syscall fcntl fcntl64 fork _Fork clone _exit _Exit pthread_exit";
constexpr char kInputOutputCalls[] =
    "read write pread pwrite readv writev preadv pwritev preadv2 pwritev2 "
    "eventfd_read eventfd_write readahead "
    "open openat creat close fopen freopen fclose mkstemp mkostemp tmpfile "
    "stat lstat fstatat statx statfs statvfs access faccessat opendir scandir glob nftw readlink "
    "readlinkat realpath mkdir mkdirat rmdir rename renameat renameat2 link unlink unlinkat remove "
    "truncate ftruncate fsync fdatasync sync syncfs sync_file_range msync fallocate "
    "posix_fallocate ioctl "
    "sendfile splice vmsplice tee copy_file_range tcdrain aio_suspend lio_listio io_getevents "
    "connect recv recvfrom recvmsg recvmmsg "
    "send sendto sendmsg sendmmsg getaddrinfo getnameinfo gethostbyname gethostbyname_r "
    "gethostbyname2 gethostbyaddr msgsnd mq_send mq_timedsend";

// What those are called under _FILE_OFFSET_BITS=64. No rule would do: read64 is a common name.
constexpr char kLargeFileCalls[] =
    "pread64 pwrite64 preadv64 pwritev64 preadv64v2 pwritev64v2 getdents64 open64 openat64 creat64 "
    "fopen64 freopen64 mkstemp64 mkostemp64 tmpfile64 stat64 lstat64 fstatat64 statfs64 statvfs64 "
    "scandir64 glob64 nftw64 truncate64 ftruncate64 fallocate64 posix_fallocate64 "
    "sendfile64 aio_suspend64 lio_listio64";

// These usually take nanoseconds, so the runtime only looks back at whether there was a wait.
constexpr char kLocks[] =
    "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_rwlock_rdlock "
    "pthread_rwlock_wrlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock "
    "pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock pthread_once call_once mtx_lock "
    "mtx_timedlock flockfile __cxa_guard_acquire";
constexpr char kSemaphoreWaits[] = "sem_wait sem_timedwait sem_clockwait";
constexpr char kBufferedCalls[] =
    "fread fwrite fflush fgets fgetc getc getchar getline getdelim __uflow __overflow puts fputs "
    "fputc putc putchar printf fprintf vprintf vfprintf dprintf vdprintf scanf fscanf vscanf "
    "vfscanf fgetws fgetwc getwc getwchar fputws fputwc putwc putwchar wprintf fwprintf wscanf "
    "fwscanf perror readdir readdir64 syslog vsyslog";

// C++'s streams, locks and futures, MPI, io_uring and flang's I/O. libc++'s
// inline namespace, which builds may rename, is left out: see plain_name().
constexpr std::pair<const char*, Wait> kSeldomWaitingPrefixes[] = {
    {"_ZNSi", Wait::kInputOutput},
    {"_ZNSo5flush", Wait::kInputOutput},
    {"_ZNSo5write", Wait::kInputOutput},
    {"_ZNSo3put", Wait::kInputOutput},
    {"_ZSt7getline", Wait::kInputOutput},
    {"_ZStrs", Wait::kInputOutput},
    {"_ZSt4endl", Wait::kInputOutput},
    {"_ZSt16__ostream_insert", Wait::kInputOutput},
    {"_ZNSt13basic_filebuf", Wait::kInputOutput},
    {"_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait", Wait::kIdle},
    {"_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait", Wait::kIdle},
    {"_ZNSt11this_thread", Wait::kSleep},
    {"_ZNSt5mutex4lock", Wait::kLock},
    {"_ZNSt11timed_mutex4lock", Wait::kLock},
    {"_ZNSt15recursive_mutex4lock", Wait::kLock},
    {"_ZNSt21recursive_timed_mutex4lock", Wait::kLock},
    {"_ZNSt18shared_timed_mutex4lock", Wait::kLock},
    {"_ZNSt18shared_timed_mutex11lock_shared", Wait::kLock},
    {"_ZNSt19__shared_mutex_base4lock", Wait::kLock},
    {"_ZNSt19__shared_mutex_base11lock_shared", Wait::kLock},
    {"_ZNSt18condition_variable4wait", Wait::kIdle},
    {"_ZNSt18condition_variable15__do_timed_wait", Wait::kIdle},
    {"_ZNSt6thread4join", Wait::kIdle},
    {"_ZNSt6futureIvE3get", Wait::kIdle},
    {"_ZNSt17__assoc_sub_state4wait", Wait::kIdle},
    {"_ZNSt17__assoc_sub_state4copy", Wait::kIdle},
    {"_ZNSt17__assoc_sub_state10__sub_wait", Wait::kIdle},
    {"_ZNSt20__libcpp_atomic_wait", Wait::kIdle},
    {"_ZNSt11__call_once", Wait::kLock},
    {"_ZNSt13basic_istream", Wait::kInputOutput},
    {"_ZNSt13basic_ostreamIcNS_11char_traitsIcEEE5flush", Wait::kInputOutput},
    {"_ZNSt13basic_ostreamIcNS_11char_traitsIcEEE5write", Wait::kInputOutput},
    {"_ZNSt13basic_ostreamIcNS_11char_traitsIcEEE3put", Wait::kInputOutput},
    {"MPI_", Wait::kInputOutput},
    {"io_uring_", Wait::kInputOutput},
    {"_FortranAioEndIoStatement", Wait::kInputOutput}};

constexpr char kSpawns[] = "system popen posix_spawn posix_spawnp";
constexpr char kSignalWaits[] =
    "sigwait sigwaitinfo sigtimedwait sigsuspend sigpause sigpending signalfd ppoll "
    "pselect epoll_pwait epoll_pwait2";
constexpr char kSignalActions[] = "sigaction signal sigset bsd_signal sysv_signal";
constexpr char kExecs[] = "execl execle execlp execv execve execvp execvpe execveat fexecve";
constexpr char kAccessDrops[] =
    "setuid seteuid setreuid setresuid setfsuid chroot pivot_root unshare setns "
    "capset cap_set_proc cap_setuid capng_apply capng_change_id";
constexpr char kStackSwitches[] = "swapcontext getcontext jump_fcontext ontop_fcontext co_switch";

CallNeeds timed(Wait wait, LibraryCall before = LibraryCall::kSystemCall) {
  return {before, LibraryCall::kReturned, Resume::kNever, wait};
}

CallNeeds looked_back_at(Wait wait) {
  return {LibraryCall::kNone, LibraryCall::kMayHaveWaited, Resume::kNever, wait};
}

llvm::StringMap<CallNeeds> make_table() {
  llvm::StringMap<CallNeeds> table;
  const auto add = [&](llvm::StringRef names, CallNeeds needs) {
    llvm::SmallVector<llvm::StringRef, 128> parts;
    names.split(parts, ' ');
    for (const llvm::StringRef name : parts) table[name] = needs;
  };
  add(kSleeps, timed(Wait::kSleep));
  add(kFileLocks, timed(Wait::kLock));
  add(kIdleCalls, timed(Wait::kIdle));
  add(kOtherSystemCalls, timed(Wait::kUnknown));
  add(kInputOutputCalls, timed(Wait::kInputOutput));
  add(kLargeFileCalls, timed(Wait::kInputOutput));
  add(kLocks, looked_back_at(Wait::kLock));
  add(kSemaphoreWaits, looked_back_at(Wait::kIdle));
  add(kBufferedCalls, looked_back_at(Wait::kInputOutput));
  add(kSignalWaits, timed(Wait::kIdle, LibraryCall::kSignalWait));
  add(kSignalActions, {LibraryCall::kSignalAction, LibraryCall::kSignalsChanged});
  add("sigaltstack", {LibraryCall::kNone, LibraryCall::kSignalsChanged});
  add(kSpawns, timed(Wait::kIdle, LibraryCall::kSpawn));
  add("sigprocmask pthread_sigmask", {LibraryCall::kMaskAccess, LibraryCall::kMaskChanged});
  add(kExecs, {LibraryCall::kExec, LibraryCall::kReturned});
  add(kAccessDrops, {LibraryCall::kDropAccess});
  add("pthread_setname_np prctl", {LibraryCall::kNone, LibraryCall::kThreadNamed});
  add(kStackSwitches, {LibraryCall::kNone, LibraryCall::kNone, Resume::kAlways});
  return table;
}

// Takes std::__1 out of a symbol of libc++, or another name of that shape such as __ndk1.
std::string without_inline_namespace(llvm::StringRef symbol) {
  constexpr unsigned kLongestName = 6;
  llvm::StringRef rest = symbol;
  if (!rest.consume_front("_ZNSt") || rest.empty() || !llvm::isDigit(rest[0])) return symbol.str();
  const unsigned length = rest[0] - '0';
  rest = rest.drop_front();
  const bool found = length > 2 && length <= kLongestName && length < rest.size() &&
                     rest.take_front(2) == "__" && llvm::isDigit(rest[length - 1]);
  return found ? "_ZNSt" + rest.drop_front(length).str() : symbol.str();
}

// Under _FORTIFY_SOURCE and _GNU_SOURCE, headers redirect a call to a variant of the function. This
// turns __fgets_unlocked_chk into fgets, for example.
std::string plain_name(llvm::StringRef symbol) {
  if (symbol.consume_front("__")) {
    for (const char* prefix : {"isoc99_", "isoc23_", "xpg_"}) symbol.consume_front(prefix);
    for (const char* suffix : {"_chk", "_2"}) symbol.consume_back(suffix);
  }
  symbol.consume_back("_unlocked");
  return without_inline_namespace(symbol);
}

CallNeeds needs_of_assembly(llvm::StringRef text) {
  text = text.trim();
  if (text == "syscall" || text == "svc #0" || text == "svc 0")
    return looked_back_at(Wait::kUnknown);
  // The mark of arcprof_stack_switched(), in <arcprof/arcprof.h>.
  if (text.contains("arcprof: stack switched"))
    return {LibraryCall::kNone, LibraryCall::kNone, Resume::kAlways};
  return {};
}

}  // namespace

llvm::Function* direct_callee(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

CallNeeds needs_of(const llvm::CallBase& call) {
  if (call.isMustTailCall() || llvm::isa<llvm::CallBrInst>(call)) return {};
  if (const auto* code = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    return needs_of_assembly(code->getAsmString());
  }
  const llvm::Function* callee = direct_callee(call);
  if (callee != nullptr && callee->isDeclarationForLinker()) {
    static const llvm::StringMap<CallNeeds> table = make_table();
    const std::string plain = plain_name(callee->getName());
    const llvm::StringRef name = plain;
    for (const llvm::StringRef key : {callee->getName(), name}) {
      if (const auto known = table.find(key); known != table.end()) return known->second;
    }
    // Nearly any of Boost.Fiber's functions may let another fiber run.
    if (llvm::StringRef rest = name; rest.consume_front("_ZN5boost6fibers"))
      return {LibraryCall::kNone, LibraryCall::kNone, Resume::kAlways};
    for (const auto& [start, wait] : kSeldomWaitingPrefixes) {
      if (llvm::StringRef rest = name; rest.consume_front(start)) return looked_back_at(wait);
    }
  }
  // setjmp and vfork return 0 the first time, when nothing needs repair.
  if (call.hasFnAttr(llvm::Attribute::ReturnsTwice) ||
      call.getIntrinsicID() == llvm::Intrinsic::eh_sjlj_setjmp) {
    const bool tells = callee != nullptr && call.getType()->isIntegerTy() &&
                       (callee->getName().contains("setjmp") || callee->getName() == "vfork");
    return {LibraryCall::kNone, LibraryCall::kNone, tells ? Resume::kIfNonZero : Resume::kAlways};
  }
  return {};
}

}  // namespace arcprof::pass
