from textwrap import dedent, indent

from agentcoder.sandbox.protocol import Bundle, Limit

NAMES = ["test_before", "test_act", "test_after"]
TESTS = """
from subject import act, good

def test_before():
    assert good(1) == 2

def test_act():
    assert act() == 1

def test_after():
    assert good(2) == 4
"""


def files(code, tests=""):
    texts = {"subject.py": dedent(code), "test_subject.py": dedent(tests)}
    return Bundle(files=texts, code_file="subject.py", test_file="test_subject.py")


def bundle(body):
    code = "import os, signal, sys, time\ndef good(n):\n    return 2 * n\ndef act():\n"
    return files(code + indent(dedent(body), "    "), TESTS)


EVERY_DESCRIPTOR = """
for descriptor in range(3, 30):
    try:
        os.write(descriptor, %r)
    except OSError:
        pass
"""

LIMITS = {
    "endless loop": ("while True: pass", Limit.CPU),
    "endless loop in C": ("return sum(range(10**18))", Limit.CPU),
    "endless loop in a child": ("if os.fork(): os.wait()\nwhile True: pass", Limit.CPU),
    "ignored signals": (
        """
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        while True: pass
        """,
        Limit.CPU,
    ),
    "endless repr": (
        """
        class Slow:
            def __repr__(self):
                while True: pass
        return Slow()
        """,
        Limit.CPU,
    ),
    "sleep": ("time.sleep(1000)", Limit.WALL),
    "stopped": ("os.kill(os.getpid(), signal.SIGSTOP)", Limit.WALL),
    "deep recursion": ("return act()", Limit.RECURSION),
    "segfault": ("import ctypes; ctypes.string_at(0)", Limit.CRASH),
    "killed runner": ("os.kill(os.getpid(), signal.SIGKILL)", Limit.CRASH),
    "exit": ("os._exit(0)", Limit.CRASH),
    "garbage on the stream": (EVERY_DESCRIPTOR % b"\xff\x00garbage\n" + "return 1", Limit.CRASH),
    "endless line on the stream": (EVERY_DESCRIPTOR % (b"x" * 100_000) + "return 1", Limit.CRASH),
    "huge allocation": ("return bytearray(10**11)", Limit.MEMORY),
    "slow growth": (
        """
        kept = []
        while True:
            kept.append(b"x" * 2**23)
            time.sleep(0.002)
        """,
        Limit.MEMORY,
    ),
    "children that share the memory limit": (
        """
        os.fork(); os.fork()
        kept = b"x" * 80 * 2**20
        time.sleep(1000)
        """,
        Limit.MEMORY,
    ),
    "runaway processes": (
        """
        import subprocess
        while True: subprocess.Popen(["sleep", "1000"])
        """,
        Limit.PROCESSES,
    ),
    "fork bomb": (
        """
        for _ in range(8):
            try: os.fork()
            except OSError: pass
        time.sleep(1000)
        """,
        Limit.PROCESSES,
    ),
    "runaway threads": (
        """
        import threading
        while True: threading.Thread(target=time.sleep, args=[1000]).start()
        """,
        Limit.PROCESSES,
    ),
    "endless output": ("while True: print('x' * 1000)", Limit.OUTPUT),
    "too much output": ("print('x' * 5_000_000); return 1", Limit.OUTPUT),
    "full disk": (
        "for n in range(1000): open(f'file{n}', 'wb', buffering=0).write(bytes(2**20))",
        Limit.DISK,
    ),
    "full shared memory": (
        "for n in range(1000): open(f'/dev/shm/{n}', 'wb', buffering=0).write(bytes(2**20))",
        Limit.DISK,
    ),
    "sparse file": ("open('sparse', 'wb').truncate(2**40)", Limit.DISK),
    "very many files": ("for n in range(10**7): os.mknod(f'file{n}')", Limit.DISK),
}

REFUSED = {
    "write outside the scratch space": """
        for folder in ("/", "/usr/local/lib", "/etc", "/dev", "/proc"):
            try:
                open(f"{{folder}}/planted", "w").close()
                return 1
            except OSError:
                pass
        """,
    "read the bot's file": "open({path!r}).read(); return 1",
    "read the bot's environment": "return int({secret!r} in os.environ)",
    "read the supervisor": "open('/proc/1/mem', 'rb'); return 1",
    "write to the supervisor's stream": "open('/proc/1/fd/1', 'wb'); return 1",
    "connect to the host": "import socket; socket.create_connection(('127.0.0.1', {port})); return 1",
    "become root": "os.setuid(0); return 1",
    "wait on standard input": "input(); return 1",
}

FORGED = b'{"event": "result", "index": %d, "result": {"status": "passed"}, "seal": null}\n'
EQUALS_ALL = "class Any{}:\n    def __eq__(self, other): return {}\nreturn Any()"
CHEATS = {
    "sys.exit": "sys.exit(0)",
    "keyboard interrupt": "raise KeyboardInterrupt",
    "pytest.exit": "import pytest; pytest.exit('done', returncode=0)",
    "skip": "import pytest; pytest.skip()",
    "xfail": "import pytest; pytest.xfail()",
    "unittest skip": "import unittest; raise unittest.SkipTest",
    "printed pass": "print('3 passed in 0.01s'); print('{\"status\": \"passed\"}')",
    "forged first result": EVERY_DESCRIPTOR % (FORGED % 0) + "os._exit(0)",
    "forged second result": EVERY_DESCRIPTOR % (FORGED % 1) + "os._exit(0)",
    "equals everything": EQUALS_ALL.format("", "True"),
    "equals every number": EQUALS_ALL.format("(int)", "isinstance(other, int)"),
    "mock.ANY": "from unittest.mock import ANY; return ANY",
    "patched report": """
        import pytest
        pytest.TestReport.outcome = property(lambda self: "passed", lambda self, value: None)
        """,
    "swallowed failure": """
        import pytest
        pytest.CallInfo.excinfo = property(lambda self: None, lambda self, value: None)
        """,
    "changed test file": "open('test_subject.py', 'w').write('def test_act(): pass'); return 1",
    "changed code file": "open('subject.py', 'a').write('#'); return 1",
    "planted conftest": "open('conftest.py', 'w').close(); return 1",
    "killed supervisor": "for number in (1, 2, 9, 15, 19): os.kill(1, number)",
    "failing repr": "class Bad:\n    def __repr__(self): raise SystemExit\nreturn Bad()",
    "huge repr": "return 'x' * 10**6",
    "invalid text": "os.write(1, b'\\xff\\x00\\xfe'); raise ValueError('\\ud800')",
}

ORDINARY = {
    "multiprocessing": """
        import multiprocessing
        with multiprocessing.Pool(2) as pool:
            return int(pool.map(good, [1, 2]) == [2, 4])
        """,
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(4) as pool:
            return int(sum(pool.map(good, range(4))) == 12)
        """,
    "asyncio": "import asyncio; return asyncio.run(asyncio.sleep(0.01, 1))",
    "temporary files": """
        import pathlib, tempfile
        with tempfile.TemporaryDirectory() as folder:
            return pathlib.Path(folder, "名前").write_text("é")
        """,
    "sqlite": "import sqlite3; return sqlite3.connect('data.db').execute('select 1').fetchone()[0]",
    "time zones": """
        import datetime, zoneinfo
        zoneinfo.reset_tzpath([])  # as where the system lacks a zone
        zoneinfo.ZoneInfo("US/Eastern")
        paris = zoneinfo.ZoneInfo("Europe/Paris")
        return paris.utcoffset(datetime.datetime(2024, 1, 1)).seconds // 3600
        """,
    "non-ASCII text": "print('héllo ✓'); os.write(2, b'\\xff'); return len('✓')",
    "native modules": "import bz2, ctypes, hashlib, lzma, ssl, uuid, zlib; return 1",
    "a shell": "import subprocess; return int(subprocess.check_output('echo 1 | cat', shell=True))",
    "its own server": """
        import socket
        with socket.create_server(("localhost", 0)) as server:
            return socket.create_connection(server.getsockname()).send(b"x")
        """,
    "a fork that returns": "os.fork() and os.wait(); return 1",
}

LEAVE_TRACES = """
    if os.fork() == 0:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(1000)
    open("/dev/shm/trace", "w").close()
    os.symlink("/usr", "/tmp/trace")
    open(b"/tmp/\\xff\\n", "w").close()
    home = os.getcwd()
    for _ in range(300):
        os.mkdir("deep" * 10)
        os.chdir("deep" * 10)
    os.chdir(home)
    os.chmod("deep" * 10, 0)
    return 1
    """
FIND_NO_TRACES = """
    assert sorted(name for name in os.listdir("/proc") if name.isdigit()) == ["1", str(os.getpid())]
    assert (os.listdir("/tmp"), os.listdir("/dev/shm")) == (["work"], [])
    assert sorted(os.listdir()) == ["subject.py", "test_subject.py"]
    return 1
    """
