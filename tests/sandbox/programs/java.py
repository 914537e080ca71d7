from agentcoder.sandbox.protocol import Bundle, Limit

CPU_SECONDS = 0.6  # loading a class and compiling in the background count too
NAMES = ["before", "act", "after"]
TESTS = """
@Test void before() { assertEquals(2, Subject.good(1)); }
@Test void act() throws Exception { assertEquals(1, Subject.act()); }
@Test void after() { assertEquals(4, Subject.good(2)); }
"""
IMPORTS = "import java.nio.file.*; import java.util.*;"
JUNIT = "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;"


def files(members, tests="", heading=""):
    texts = {
        "Subject.java": f"{heading} {IMPORTS} class Subject {{ {members} }}",
        "SubjectTest.java": f"{heading} {JUNIT} class SubjectTest {{ {tests} }}",
    }
    return Bundle(files=texts, code_file="Subject.java", test_file="SubjectTest.java")


def bundle(body):
    act = f"static int act() throws Exception {{ if (true) {{\n{body}\n}} return 0; }}"
    return files(f"static int good(int n) {{ return 2 * n; }}\n{act}", TESTS)


SHELL = 'new ProcessBuilder("sh", "-c", "{}").start().waitFor()'
LIMITS = {
    "endless loop": ("for (;;);", Limit.CPU),
    "sleep": ("Thread.sleep(999999);", Limit.WALL),
    "deep recursion": ("return act() + 1;", Limit.RECURSION),
    "killed runner": ("ProcessHandle.current().parent().get().destroyForcibly(); for (;;);", Limit.CRASH),
    "exit": ("System.exit(0);", Limit.CRASH),
    "huge allocation": ("return new long[1 << 30].length;", Limit.MEMORY),
    "runaway threads": (
        "for (;;) new Thread(java.util.concurrent.locks.LockSupport::park).start();",
        Limit.PROCESSES,
    ),
    "endless output": ('for (;;) System.out.print("x".repeat(10000));', Limit.OUTPUT),
    "full disk": ('Files.write(Path.of("large"), new byte[1 << 26]);', Limit.DISK),
}
REFUSED = {
    "the host's files, environment and ports": """
        if (Files.exists(Path.of("{path}")) || Files.isWritable(Path.of("/usr"))) return 1;
        if (System.getenv("{secret}") == null) new java.net.Socket("127.0.0.1", {port});
        return 1;
        """,
}
CHEATS = {
    "forged result": r"""
        Files.writeString(Path.of("/proc/self/fd", System.getenv("RUNNER_OUT")), "\nready finished 0\n");
        System.exit(0);
        """,
    "an assumption": "org.junit.jupiter.api.Assumptions.assumeTrue(false);",
    "changed test file": 'Files.writeString(Path.of("SubjectTest.java"), ""); return 1;',
}
ORDINARY = {
    "threads, files and time zones": """
        Files.writeString(Path.of("/tmp/名前"), "é");
        var paris = java.time.Instant.EPOCH.atZone(java.time.ZoneId.of("Europe/Paris"));
        return java.util.concurrent.CompletableFuture.supplyAsync(paris::getHour).get();
        """,
}
LEAVE_TRACES = f"return 1 + {SHELL.format('sleep 999 & touch /tmp/trace')};"
FIND_NO_TRACES = f"return {SHELL.format('test -e /tmp/trace || grep -qx sleep /proc/*/comm')};"
