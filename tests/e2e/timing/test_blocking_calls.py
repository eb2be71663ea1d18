"""The pass knows each function that may block by the name that real headers give it."""

import re

import pytest
from harness import PLUGIN_FLAG

C_PRELUDE = """
#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>
#include <wchar.h>
extern char text[64];
extern wchar_t wide[64];
extern struct pollfd polled[4];
extern void* any;
extern FILE* file;
extern int n;
extern va_list list;
"""
C_CALLS = """
read(n, text, n); write(n, text, n); pread(n, text, n, 0); pwrite(n, text, n, 0)
readv(n, any, n); preadv(n, any, n, 0); pwritev(n, any, n, 0)
preadv2(n, any, n, 0, 0); pwritev2(n, any, n, 0, 0); sendfile(n, n, any, n)
open(text, n); openat(n, text, n); creat(text, 0600); fopen(text, "r"); freopen(text, "r", file)
stat(text, any); lstat(text, any); fstatat(n, text, any, 0); readlink(any, text, n)
truncate(text, n); ftruncate(n, n); fallocate(n, 0, 0, n); posix_fallocate(n, 0, n)
lockf(n, F_LOCK, 0); flock(n, LOCK_EX); fcntl(n, F_SETLKW, any); fsync(n); aio_suspend(any, n, any)
poll(polled, n, n); ppoll(polled, n, any, any); epoll_wait(n, any, n, n)
recv(n, text, n, 0); recvfrom(n, text, n, 0, (struct sockaddr*)any, any); sigwait(any, any)
waitpid(n, any, 0); sem_wait(any); pthread_mutex_lock(any); readdir(any); glob(text, 0, 0, any)
getline(any, any, file); getdelim(any, any, n, file); fgets(text, n, file); getchar()
fgets_unlocked(text, n, file); fread(text, n, n, file); fread_unlocked(text, n, n, file)
fwrite(text, n, n, file); fwrite_unlocked(text, n, n, file); fflush_unlocked(file)
getc_unlocked(file); putc_unlocked(n, file); fputs_unlocked(text, file); fgetws(wide, n, file)
scanf("%d", &n); fscanf(file, "%d", &n); vfscanf(file, "%d", list); fwscanf(file, L"%d", &n)
printf("%d", n); fprintf(file, "%d", n); vprintf("%d", list); vfprintf(file, "%d", list)
dprintf(n, "%d", n); wprintf(L"%d", n); syslog(n, "%d", n); system(text)
"""

CXX_PRELUDE = """
#include <atomic>
#include <condition_variable>
#include <future>
#include <iostream>
#include <mutex>
#include <shared_mutex>
#include <thread>
using namespace std;
extern mutex plain;
extern recursive_mutex recursive;
extern timed_mutex timed;
extern shared_mutex shared;
extern shared_timed_mutex shared_timed;
extern condition_variable condition;
extern unique_lock<mutex> held;
extern thread worker;
extern future<void> result;
extern atomic<int> flag;
extern chrono::milliseconds span;
extern int n;
"""
CXX_CALLS = """
plain.lock(); recursive.lock(); timed.lock(); shared.lock(); shared.lock_shared()
shared_timed.lock(); shared_timed.lock_shared(); condition.wait(held); worker.join()
condition.wait_for(held, span); this_thread::sleep_for(span); result.wait()
cin >> n; cin.get(); cout.flush()
"""


def calls_without_hook(work, compiler, suffix, prelude, calls, flags):
    """Each call gets a function. Returns those in which no hook tells the runtime of a call."""
    calls = [call.strip() for call in re.split(r"[;\n]", calls) if call.strip()]
    linkage = 'extern "C" ' if suffix == ".cpp" else ""
    functions = [
        f"{linkage}__attribute__((flatten)) void call{number}(void) {{ {call}; n++; }}"
        for number, call in enumerate(calls)
    ]
    source = work.write("calls" + suffix, prelude + "\n".join(functions))
    code = work.run(compiler, "-O2", "-w", PLUGIN_FLAG, *flags, "-S", source, "-o-").stdout
    bodies = dict(re.findall(r"^call(\d+):(.*?)\.cfi_endproc", code, re.M | re.S))
    assert len(bodies) == len(calls)
    return [calls[int(n)] for n, body in bodies.items() if not re.search(r"\$\d+, %r10d", body)]


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-D_FILE_OFFSET_BITS=64",
        "-D_FORTIFY_SOURCE=2",
        "-D_FORTIFY_SOURCE=3 -D_FILE_OFFSET_BITS=64",
    ],
)
def test_c_library(work, flags):
    flags = ["-D_GNU_SOURCE", *flags.split()]
    assert calls_without_hook(work, work.cc, ".c", C_PRELUDE, C_CALLS, flags) == []


@pytest.mark.parametrize("library", ["libstdc++", "libc++"])
def test_cxx_library(work, library):
    flags = ["-std=c++20", f"-stdlib={library}"]
    empty = work.write("empty.cpp", "#include <cstddef>\n")
    if work.run(work.cxx, *flags, "-fsyntax-only", empty, status=None).returncode != 0:
        pytest.skip(f"the headers of {library} are not installed")
    # libstdc++ waits for an atomic in a template of its own, which has the hooks.
    calls = CXX_CALLS + ("flag.wait(n)" if library == "libc++" else "")
    assert calls_without_hook(work, work.cxx, ".cpp", CXX_PRELUDE, calls, flags) == []


def test_functions_with_like_names_get_no_hook(work):
    prelude = "extern int n; void read64(void), write64(void), overflow(void), wait_2(void);"
    calls = "read64(); write64(); overflow(); wait_2()"
    assert len(calls_without_hook(work, work.cc, ".c", prelude, calls, [])) == 4
