"""Which system calls a worker may make, enforced by seccomp. What is not listed is denied."""

import contextlib
import ctypes
import errno
import os
import socket
import sys
import tempfile

from grader.sandbox import system

assert sys.platform == "linux"

_ALWAYS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir brk mmap munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname
    poll ppoll select pselect6 getrandom getpid getppid gettid getuid geteuid getgid getegid
    exit exit_group pipe pipe2 epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    recvfrom getsockname getsockopt fchdir
"""
_WRITING = "ftruncate unlink unlinkat rename renameat renameat2 mkdir mkdirat rmdir"
_AS_A_TREE = 2  # and not a list, which the kernel takes twice as long to load
_CLONE_THREAD = 0x10000
# Duplicating, flags, and the F_SETLK of SQLite. F_SETOWN could send signals, and F_GETLK would let
# one worker watch another's locks.
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 6, 1030)
_HARMLESS_IOCTL = (0x5421, 0x5450, 0x5451)  # FIONBIO, FIONCLEX and FIOCLEX only set flags
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER_MODE = 22, 38, 2


class Filter(ctypes.Structure):
    """The kernel's `sock_fprog`: compiled once, since compiling costs more than a fork."""

    _fields_ = (("length", ctypes.c_ushort), ("program", ctypes.c_char_p))

    def load(self) -> bool:
        system.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        return bool(system.prctl(_PR_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(self), 0, 0) == 0)


def prepare(folder: str, *, writing: bool) -> Filter | None:
    """The filter, or None where libseccomp is missing."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError):
        return None
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EACCES))
    with contextlib.suppress(OSError):  # libseccomp before 2.5 lacks it
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, _AS_A_TREE)

    def allow(name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # this libseccomp knows it
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in (_ALWAYS + (_WRITING if writing else "")).split():
        allow(name)
    # Before its third version Landlock lets a read-only open truncate a file.
    modes = [(os.O_ACCMODE | os.O_CREAT | os.O_TRUNC, os.O_RDONLY)]
    if writing:
        modes += [(os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
    for mask, mode in modes:
        allow("open", seccomp.Arg(1, seccomp.MASKED_EQ, mask, mode))
        allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, mask, mode))
    for command in _HARMLESS_FCNTL:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in _HARMLESS_IOCTL:
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    # asyncio wakes itself through a pair of sockets. A stream pair reaches only its own two ends.
    unix = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX)
    allow("socketpair", unix, seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    allow("sendto", seccomp.Arg(4, seccomp.EQ, 0))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A filter cannot read the flags of clone3. Told that it is missing, libc uses clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")

    with tempfile.TemporaryFile(dir=folder) as file:  # conda's Pythons lack os.memfd_create
        rules.export_bpf(file)
        file.seek(0)
        program = file.read()
    return Filter(len(program) // 8, program)
