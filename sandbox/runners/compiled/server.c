/* The server that server.py describes, for C, C++ and Rust. Each case runs in a fork.
 * The linker's --wrap=main puts it before the program's own main, which needs no change. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OPTIONAL __attribute__((weak))
OPTIONAL int __real_main(int, char **, char **);
OPTIONAL int runner_case(const char *selector); /* without it, main's first argument selects the case */
OPTIONAL void runner_forked(void);

static FILE *facts;
static char request[1100] = "ready";
static pid_t owner;
static double started;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

void runner_raw(const char *json) { fputs(json, facts); }

void runner_begin(const char *key) {
    if (getpid() != owner) exit(0); /* the code forked, and its child came back here */
    fprintf(facts, "\n%s %s ", request, key);
}

void runner_end(void) {
    fputc('\n', facts);
    fflush(facts);
}

void runner_text(const char *text, size_t size) {
    fputc('"', facts);
    for (const unsigned char *at = (const void *)text; size--; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\') fprintf(facts, "\\u%04x", *at);
        else fputc_unlocked(*at, facts);
    }
    fputc('"', facts);
}

void runner_signed(long long number) { fprintf(facts, "%lld", number); }
void runner_unsigned(unsigned long long number) { fprintf(facts, "%llu", number); }

/* With the fewest digits that give the number back, as other languages write it. */
void runner_real(double number, int single) {
    char text[32];
    if (!isfinite(number)) {
        fprintf(facts, "{\"float\":\"%s\"}", isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
        return;
    }
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, number);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == number) break;
    }
    runner_raw(text);
}

/* These two go around a call's expression. */
void runner_ready(void) { started = cpu_seconds(); }

void runner_done(void) {
    double spent = cpu_seconds() - started;
    runner_begin("cpu"), runner_real(spent, 0), runner_end();
}

static void say(const char *key, int number) { runner_begin(key), runner_signed(number), runner_end(); }

static int descriptor(const char *name) {
    int number = atoi(getenv(name));
    unsetenv(name);
    fcntl(number, F_SETFD, FD_CLOEXEC);
    return number;
}

static void run(char *selector, int count, char **arguments) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    owner = getpid();
    if (runner_forked) runner_forked();
    if (!runner_case) arguments[1] = selector;
    runner_ready();
    int status = runner_case ? runner_case(selector) : __real_main(count, arguments, environ);
    runner_done();
    say("finished", status);
    exit(0);
}

int __wrap_main(int count, char **arguments) {
    if (!getenv("RUNNER_IN")) /* a test has started this program again */
        return __real_main(count, arguments, environ);
    int requests = descriptor("RUNNER_IN"), status = 0;
    facts = fdopen(descriptor("RUNNER_OUT"), "w");
    owner = getpid();
    fflush(NULL);
    setvbuf(stdout, NULL, _IOLBF, 0); /* as on a terminal */
    for (;;) {
        say("ended", status);
        ssize_t size = read(requests, request, sizeof request);
        if (size <= 0) _exit(0);
        request[size - 1] = 0;
        char *selector = strchr(request, ' ');
        *selector++ = 0;
        pid_t child = fork();
        if (!child) close(requests), run(selector, count, arguments);
        if (child < 0 || waitpid(child, &status, 0) < 0) _exit(1);
    }
}
