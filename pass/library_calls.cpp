#include "pass/library_calls.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include <algorithm>
#include <iterator>

namespace arcprof::pass {
namespace {

using abi::LibraryCall;
using Resume = CallNeeds::Resume;

// These enter the kernel on nearly every call, so two clock readings add little. Those that fork
// are here too, since the runtime must look before the child's first hook does.
constexpr char kSystemCalls[] =
    "sleep usleep nanosleep clock_nanosleep thrd_sleep pause sched_yield thrd_yield "
    "read write pread pwrite pread64 pwrite64 readv writev preadv pwritev preadv2 pwritev2 "
    "preadv64 pwritev64 __read_chk __pread_chk __pread64_chk eventfd_read eventfd_write "
    "open open64 openat openat64 creat close __open_2 __open64_2 fopen fopen64 fclose "
    "stat stat64 lstat lstat64 fstatat statx access opendir mkdir rename unlink ftruncate "
    "fsync fdatasync sync syncfs msync fallocate posix_fallocate flock lockf fcntl fcntl64 ioctl "
    "sendfile sendfile64 splice tee copy_file_range tcdrain aio_suspend io_getevents "
    "poll __poll_chk select epoll_wait accept accept4 connect recv recvfrom recvmsg recvmmsg "
    "__recv_chk __recvfrom_chk send sendto sendmsg sendmmsg getaddrinfo getnameinfo gethostbyname "
    "msgrcv msgsnd semop semtimedop mq_receive mq_send mq_timedreceive mq_timedsend "
    "wait waitpid waitid wait3 wait4 system popen pclose posix_spawn posix_spawnp "
    "pthread_join pthread_timedjoin_np thrd_join pthread_barrier_wait pthread_cond_wait "
    "pthread_cond_timedwait pthread_cond_clockwait cnd_wait cnd_timedwait "
    "syscall fork _Fork clone _exit _Exit pthread_exit "
    "_ZNSt6thread4joinEv _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE";

// These usually take nanoseconds, so the runtime only looks back at whether there was a wait.
constexpr char kSeldomWaiting[] =
    "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock pthread_rwlock_rdlock "
    "pthread_rwlock_wrlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock "
    "pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock pthread_once mtx_lock mtx_timedlock "
    "sem_wait sem_timedwait sem_clockwait flockfile "
    "fread fwrite fflush fgets fgetc getc getchar getline getdelim __uflow __overflow puts fputs "
    "fputc putc putchar printf fprintf vprintf vfprintf dprintf scanf fscanf __isoc99_scanf "
    "__isoc99_fscanf __isoc23_scanf __isoc23_fscanf __fread_chk __fgets_chk __printf_chk "
    "__fprintf_chk __vfprintf_chk readdir readdir64 syslog";

// Streams, futures, libc++'s locks, MPI, io_uring and flang's I/O.
constexpr const char* kSeldomWaitingPrefixes[] = {
    "_ZNSi",
    "_ZNSo5flush",
    "_ZNSo5write",
    "_ZSt7getline",
    "_ZSt16__ostream_insert",
    "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait",
    "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait",
    "_ZNSt3__15mutex4lock",
    "_ZNSt3__118condition_variable",
    "_ZNSt3__111this_thread",
    "_ZNSt3__16thread4join",
    "MPI_",
    "io_uring_",
    "__io_uring_",
    "_FortranAioEndIoStatement"};

constexpr char kSignalWaits[] =
    "sigwait sigwaitinfo sigtimedwait sigsuspend sigpause sigpending signalfd ppoll __ppoll_chk "
    "pselect epoll_pwait epoll_pwait2";
constexpr char kSignalActions[] = "sigaction signal sigset bsd_signal sysv_signal __sysv_signal";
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
  add(kSeldomWaiting, {LibraryCall::kNone, LibraryCall::kMayHaveWaited});
  add(kSignalWaits, {LibraryCall::kSignalWait, LibraryCall::kReturned});
  add(kSignalActions, {LibraryCall::kSignalAction, LibraryCall::kSignalsChanged});
  add("sigaltstack", {LibraryCall::kNone, LibraryCall::kSignalsChanged});
  add("sigprocmask pthread_sigmask", {LibraryCall::kNone, LibraryCall::kMaskChanged});
  add(kExecs, {LibraryCall::kExec, LibraryCall::kReturned});
  add(kAccessDrops, {LibraryCall::kDropAccess});
  add("pthread_setname_np prctl", {LibraryCall::kNone, LibraryCall::kThreadNamed});
  add(kStackSwitches, {LibraryCall::kNone, LibraryCall::kNone, Resume::kAlways});
  return table;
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
    const llvm::StringRef name = callee->getName();
    if (const auto known = table.find(name); known != table.end()) return known->second;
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
