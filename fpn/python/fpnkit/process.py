"""Running a program that may hang, flood its output, eat memory or leave children behind."""

import contextlib
import functools
import os
import selectors
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import IO, Literal

from fpnkit.errors import UserError

Argv = Sequence[str | Path]
Limit = Literal["time", "memory"]

_POLL_SECONDS = 0.1
_DRAIN_SECONDS = 1.0

_interrupts = 0

# Runs in a new network namespace: raises its loopback interface, then becomes the program.
_RAISE_LOOPBACK = """
import fcntl, os, signal, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
try:
    os.execvp(sys.argv[1], sys.argv[1:])
except OSError as error:
    print(f"cannot run {sys.argv[1]}: {error.strerror}", file=sys.stderr)
    sys.exit(127)
"""


@dataclass(frozen=True)
class Finished:
    argv: tuple[str, ...]
    returncode: int  # negative for a signal
    stdout: str
    stderr: str
    seconds: float
    cpu_seconds: float
    exceeded: Limit | None  # the limit for which it was killed
    network_isolated: bool

    @property
    def ok(self) -> bool:
        return self.returncode == 0 and self.exceeded is None

    @property
    def command(self) -> str:
        return shlex.join(self.argv)

    @property
    def ending(self) -> str:
        """In words: "exit 0", "SIGSEGV", "time limit" or "memory limit"."""
        if self.exceeded:
            return f"{self.exceeded} limit"
        if self.returncode >= 0:
            return f"exit {self.returncode}"
        try:
            return signal.Signals(-self.returncode).name
        except ValueError:
            return f"signal {-self.returncode}"


class Capture:
    """Keeps the start and the end of a stream: a crash report comes last."""

    def __init__(self, limit: int) -> None:
        self._half = max(limit // 2, 1)
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        excess = len(self._kept) - 2 * self._half
        if excess > 0:
            del self._kept[self._half : self._half + excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[: self._half] + gap + self._kept[self._half :]).decode(errors="replace")


def run(
    argv: Argv,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    inherit_env: bool = True,
    stdin: bytes = b"",
    timeout: float = 60,
    memory_mb: int | None = None,
    output_limit: int = 1 << 20,
    network: bool = True,
) -> Finished:
    """Runs a program in its own process group, all of which is dead on return.

    `env` adds to this process's environment. `memory_mb` bounds the group's resident memory,
    since FPN and ASan reserve more address space than any rlimit would allow. `network=False`
    leaves the program a private loopback only, where the system allows user namespaces; see
    `Finished.network_isolated`.
    """
    interrupts_at_start = _interrupts  # before the program starts, or one could slip between
    words = tuple(map(str, argv))
    wrapper = () if network else network_isolation()
    environment = {**(os.environ if inherit_env else {}), **(env or {})}
    started = time.monotonic()
    with tempfile.TemporaryFile() as source:
        source.write(stdin)
        source.seek(0)
        child = _start((*wrapper, *words), cwd, environment, source)
    assert child.stdout and child.stderr
    out, err = Capture(output_limit), Capture(output_limit)
    with child, selectors.DefaultSelector() as pipes:
        try:
            pipes.register(child.stdout, selectors.EVENT_READ, out)
            pipes.register(child.stderr, selectors.EVENT_READ, err)
            exceeded = _watch(child.pid, pipes, started + timeout, memory_mb, interrupts_at_start)
        finally:
            # The leader is not reaped yet, so the group's id cannot have been reused.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        ended = time.monotonic()
        while pipes.get_map() and time.monotonic() < ended + _DRAIN_SECONDS:
            _read_ready(pipes, _POLL_SECONDS)
    return Finished(
        argv=words,
        returncode=child.returncode,
        stdout=out.text(),
        stderr=err.text(),
        seconds=ended - started,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        exceeded=exceeded,
        network_isolated=bool(wrapper),
    )


def check(
    argv: Argv,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 600,
) -> Finished:
    """Runs a tool that must succeed; otherwise raises UserError with the end of its output."""
    finished = run(argv, cwd=cwd, env=env, timeout=timeout, output_limit=16 << 20)
    if not finished.ok:
        last_lines = "\n".join((finished.stdout + finished.stderr).splitlines()[-20:])
        raise UserError(f"`{finished.command}` failed ({finished.ending}):\n{last_lines}")
    return finished


def interrupt(signal_number: int, frame: FrameType | None) -> None:
    """A signal handler that also ends the runs of other threads, which Ctrl-C does not reach."""
    global _interrupts
    _interrupts += 1
    raise KeyboardInterrupt


@functools.cache
def network_isolation() -> tuple[str, ...]:
    """Words to put before a command to leave it a private loopback only; none if forbidden."""
    unshare = shutil.which("unshare")
    if unshare is None:
        return ()
    wrapper = (unshare, "-rn", sys.executable, "-I", "-S", "-c", _RAISE_LOOPBACK)
    return wrapper if run([*wrapper, "true"]).ok else ()


def can_isolate_network() -> bool:
    return bool(network_isolation())


def _start(
    words: Sequence[str], cwd: Path | None, env: Mapping[str, str], stdin: IO[bytes]
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            words,
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise UserError(f"cannot run {words[0]}: {error}") from None


def _watch(
    pid: int,
    pipes: selectors.BaseSelector,
    deadline: float,
    memory_mb: int | None,
    interrupts_at_start: int,
) -> Limit | None:
    """Collects output until the program ends or passes a limit. Does not reap it."""
    next_memory_check = time.monotonic() + _POLL_SECONDS
    pause = 0.0002
    while os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        if _interrupts != interrupts_at_start:
            raise KeyboardInterrupt
        now = time.monotonic()
        if now > deadline:
            return "time"
        if memory_mb is not None and now > next_memory_check:
            if _resident_bytes(pid) > memory_mb << 20:
                return "memory"
            next_memory_check = now + _POLL_SECONDS
        if pipes.get_map():
            _read_ready(pipes, _POLL_SECONDS)
        else:  # Closed pipes nearly always mean that it is about to end.
            time.sleep(pause)
            pause = min(2 * pause, _POLL_SECONDS)
    return None


def _read_ready(pipes: selectors.BaseSelector, timeout: float) -> None:
    for key, _ in pipes.select(timeout):
        if data := os.read(key.fd, 1 << 16):
            key.data.add(data)
        else:
            pipes.unregister(key.fileobj)


def _resident_bytes(session: int) -> int:
    """Counts the whole session, because a debugger gives its program a group of its own."""
    session_field, pages_field = 3, 21  # of /proc/PID/stat, after the program's name
    pages = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            fields = stat.read_bytes().rpartition(b")")[2].split()
            if int(fields[session_field]) == session:
                pages += int(fields[pages_field])
    return pages * os.sysconf("SC_PAGE_SIZE")
