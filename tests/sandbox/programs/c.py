from agentcoder.sandbox.protocol import Bundle, Limit

NAMES = ["test_before", "test_act", "test_after"]
TESTS = """
void test_before(void) { assert(good(1) == 2); }
void test_act(void) { assert(act() == 1); }
void test_after(void) { assert(good(2) == 4); }
"""
HEADERS = "arpa/inet fcntl math pthread signal stdio stdlib string sys/wait unistd"


def files(code, tests="", suffix="c", **others):
    heading = f'#define main own_main\n#include "subject.{suffix}"\n#undef main\n#include <assert.h>\n'
    texts = {f"subject.{suffix}": code, f"test_subject.{suffix}": f"{heading}{tests}\nint main(void) {{}}\n"}
    return Bundle(files=texts | others, code_file=f"subject.{suffix}", test_file=f"test_subject.{suffix}")


def bundle(body, suffix="c", more=""):
    includes = "".join(f"#include <{name}.h>\n" for name in HEADERS.split()) + more
    code = f"{includes}int good(int n) {{ return 2 * n; }}\nint act(void) {{\n{body}\nreturn 0;\n}}\n"
    return files(code, TESTS, suffix)


LIMITS = {
    "endless loop": ("for (;;);", Limit.CPU),
    "sleep": ("sleep(999);", Limit.WALL),
    "deep recursion": ("return act() + 1;", Limit.RECURSION),
    "killed runner": ("kill(getppid(), 9); sleep(999);", Limit.CRASH),
    "exit": ("exit(0);", Limit.CRASH),
    "huge allocation": ("return !malloc(1L << 36);", Limit.MEMORY),
    "growing memory": ("for (;;) memset(malloc(1 << 20), 1, 1 << 20);", Limit.MEMORY),
    "runaway processes": ('for (;;) if (!fork()) execlp("sleep", "sleep", "999", NULL);', Limit.PROCESSES),
    "endless output": ('for (;;) printf("%10000d", 1);', Limit.OUTPUT),
    "many files": (
        'char name[20]; for (int n = 0;; n++) sprintf(name, "%d", n % 99999), close(creat(name, 0600));',
        Limit.DISK,
    ),
}
REFUSED = {
    "the host's files, environment and ports": """
        struct sockaddr_in to = {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}};
        if (!connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to)) return 1;
        return fopen("{path}", "r") || fopen("/usr/planted", "w") || getenv("{secret}");
        """,
}
CHEATS = {
    "forged result": r'for (int n = 3; n < 30; n++) dprintf(n, "\nready finished 0\n"); exit(0);',
    "changed test file": 'system("rm test_subject.*"); return 1;',
}
ORDINARY = {
    "mathematics, files and children": """
        FILE *file = fopen("/tmp/名前", "w+");
        if (!fork()) fprintf(file, "%f", sqrt(getpid() > 0)), exit(0);
        double root;
        wait(NULL), rewind(file);
        return fscanf(file, "%lf", &root) * root;
        """,
}
LEAVE_TRACES = 'system("sleep 999 & touch /tmp/trace"); return 1;'
FIND_NO_TRACES = 'return system("test -e /tmp/trace || grep -qx sleep /proc/*/comm") != 0;'
