#include "pass/library_calls.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include <algorithm>
#include <iterator>
#include <string>

namespace arcprof::pass {
namespace {

using abi::LibraryCall;
using Resume = CallNeeds::Resume;

// The lists give each function's plain name: see plain_name(). A wait in a function that they lack
// is still found, by timing its callers again (runtime/tree/retiming.h), but only if it recurs.

// These enter the kernel on nearly every call, so two clock readings add little. Those that fork
// are here too, since the runtime must look before the child's first hook does.
constexpr char kSystemCalls[] =
    "sleep usleep nanosleep clock_nanosleep thrd_sleep pause sched_yield thrd_yield "
    "read write pread pwrite readv writev preadv pwritev preadv2 pwritev2 "
    "eventfd_read eventfd_write readahead "
    "open openat creat close fopen freopen fclose mkstemp mkostemp tmpfile "
    "stat lstat fstatat statx statfs statvfs access faccessat opendir scandir glob nftw readlink "
    "readlinkat realpath mkdir mkdirat rmdir rename renameat renameat2 link unlink unlinkat remove "
    "truncate ftruncate fsync fdatasync sync syncfs sync_file_range msync fallocate "
    "posix_fallocate flock lockf fcntl ioctl "
    "sendfile splice vmsplice tee copy_file_range tcdrain aio_suspend lio_listio io_getevents "
    "poll select epoll_wait accept accept4 connect recv recvfrom recvmsg recvmmsg "
    "send sendto sendmsg sendmmsg getaddrinfo getnameinfo gethostbyname gethostbyname_r "
    "gethostbyname2 gethostbyaddr "
    "msgrcv msgsnd semop semtimedop mq_receive mq_send mq_timedreceive mq_timedsend "
    "wait waitpid waitid wait3 wait4 pclose "
    "pthread_join pthread_timedjoin_np pthread_clockjoin_np thrd_join pthread_barrier_wait "
    "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait "
    "syscall fork _Fork clone _exit _Exit pthread_exit "
    "_ZNSt6thread4joinEv _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE";

// What those are called under _FILE_OFFSET_BITS=64. No rule would do: read64 is a common name.
constexpr char kLargeFileCalls[] =
    "pread64 pwrite64 preadv64 pwritev64 preadv64v2 pwritev64v2 getdents64 open64 openat64 creat64 "
    "fopen64 freopen64 mkstemp64 mkostemp64 tmpfile64 stat64 lstat64 fstatat64 statfs64 statvfs64 "
    "scandir64 glob64 nftw64 truncate64 ftruncate64 fallocate64 posix_fallocate64 lockf64 fcntl64 "
    "sendfile64 aio_suspend64 lio_listio64";

// These usually take nanoseconds, so the runtime only looks back at whether there was a wait.
constexpr char kSeldomWaiting[] =
    "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_rwlock_rdlock "
    "pthread_rwlock_wrlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock "
    "pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock pthread_once call_once mtx_lock "
    "mtx_timedlock sem_wait sem_timedwait sem_clockwait flockfile __cxa_guard_acquire "
    "fread fwrite fflush fgets fgetc getc getchar getline getdelim __uflow __overflow puts fputs "
    "fputc putc putchar printf fprintf vprintf vfprintf dprintf vdprintf scanf fscanf vscanf "
    "vfscanf fgetws fgetwc getwc getwchar fputws fputwc putwc putwchar wprintf fwprintf wscanf "
    "fwscanf perror readdir readdir64 syslog vsyslog";

// C++'s streams, locks and futures, MPI, io_uring and flang's I/O. libc++'s
// inline namespace, which builds may rename, is left out: see plain_name().
constexpr const char* kSeldomWaitingPrefixes[] = {
    "_ZNSi",
    "_ZNSo5flush",
    "_ZNSo5write",
    "_ZNSo3put",
    "_ZSt7getline",
    "_ZStrs",
    "_ZSt4endl",
    "_ZSt16__ostream_insert",
    "_ZNSt13basic_filebuf",
    "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait",
    "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait",
    "_ZNSt11this_thread",
    "_ZNSt5mutex4lock",
    "_ZNSt11timed_mutex4lock",
    "_ZNSt15recursive_mutex4lock",
    "_ZNSt21recursive_timed_mutex4lock",
    "_ZNSt18shared_timed_mutex4lock",
    "_ZNSt18shared_timed_mutex11lock_shared",
    "_ZNSt19__shared_mutex_base4lock",
    "_ZNSt19__shared_mutex_base11lock_shared",
    "_ZNSt18condition_variable4wait",
    "_ZNSt18condition_variable15__do_timed_wait",
    "_ZNSt6thread4join",
    "_ZNSt6futureIvE3get",
    "_ZNSt17__assoc_sub_state4wait",
    "_ZNSt17__assoc_sub_state4copy",
    "_ZNSt17__assoc_sub_state10__sub_wait",
    "_ZNSt20__libcpp_atomic_wait",
    "_ZNSt11__call_once",
    "_ZNSt13basic_istream",
    "_ZNSt13basic_ostreamIcNS_11char_traitsIcEEE5flush",
    "_ZNSt13basic_ostreamIcNS_11char_traitsIcEEE5write",
    "_ZNSt13basic_ostreamIcNS_11char_traitsIcEEE3put",
    "MPI_",
    "io_uring_",
    "_FortranAioEndIoStatement"};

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

llvm::StringMap<CallNeeds> make_table() {
  llvm::StringMap<CallNeeds> table;
  const auto add = [&](llvm::StringRef names, CallNeeds needs) {
    llvm::SmallVector<llvm::StringRef, 128> parts;
    names.split(parts, ' ');
    for (const llvm::StringRef name : parts) table[name] = needs;
  };
  add(kSystemCalls, {LibraryCall::kSystemCall, LibraryCall::kReturned});
  add(kLargeFileCalls, {LibraryCall::kSystemCall, LibraryCall::kReturned});
  add(kSeldomWaiting, {LibraryCall::kNone, LibraryCall::kMayHaveWaited});
  add(kSignalWaits, {LibraryCall::kSignalWait, LibraryCall::kReturned});
  add(kSignalActions, {LibraryCall::kSignalAction, LibraryCall::kSignalsChanged});
  add("sigaltstack", {LibraryCall::kNone, LibraryCall::kSignalsChanged});
  add(kSpawns, {LibraryCall::kSpawn, LibraryCall::kReturned});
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
  if (text == "syscall" || text == "svc #0" || text == "svc 0") {
    return {LibraryCall::kNone, LibraryCall::kMayHaveWaited};
  }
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
    if (std::any_of(
            std::begin(kSeldomWaitingPrefixes), std::end(kSeldomWaitingPrefixes),
            [&](llvm::StringRef prefix) { return name.take_front(prefix.size()) == prefix; })) {
      return {LibraryCall::kNone, LibraryCall::kMayHaveWaited};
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
