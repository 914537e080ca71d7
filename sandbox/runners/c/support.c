/* What the server needs under the sanitizers, and how C's values are reported. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "values.h"

#define REPORT "/tmp/.runner/report"
#define OPTIONAL __attribute__((weak))
OPTIONAL int __real_main(int, char **, char **);
OPTIONAL int __asan_report_present(void);
OPTIONAL int __sanitizer_get_ownership(const void *);
OPTIONAL size_t __sanitizer_get_allocated_size(const void *);
OPTIONAL void __sanitizer_print_stack_trace(void);
OPTIONAL void __gcov_dump(void);

/* The runner looks the addresses up, since it can remember them from one case to the next. */
const char *__asan_default_options(void) {
    return "log_path=" REPORT ":symbolize=0:print_legend=0:abort_on_error=1:handle_sigill=1:detect_leaks=0"
           ":quarantine_size_mb=32:detect_stack_use_after_return=1:detect_odr_violation=0";
}

const char *__ubsan_default_options(void) {
    return "log_path=" REPORT ":symbolize=0:print_stacktrace=1:abort_on_error=1";
}

/* GCC's two libraries each keep a path of their own, and the option reaches only the first. */
void __ubsan_on_report(void) {
    void *library = dlopen("libubsan.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void (*set_path)(const char *) = library ? dlsym(library, "__sanitizer_set_report_path") : NULL;
    if (set_path) set_path(REPORT "-undefined");
}

static void dying(int number) {
    fflush(stdout);
    if (__gcov_dump) __gcov_dump();
    if (__asan_report_present && !__asan_report_present()) __sanitizer_print_stack_trace();
    signal(number, SIG_DFL);
}

void runner_forked(void) {
    signal(SIGABRT, dying);
    if (__gcov_dump) signal(SIGSEGV, dying), signal(SIGFPE, dying);
    srand(atoi(getenv("RUNNER_SEED")) + 1);
}

/* The test file's own main is a test too. */
int runner_main(const char *name) {
    char *arguments[] = {"program", NULL};
    return strcmp(name, "main") || !__real_main ? -1 : __real_main(1, arguments, environ) & 255;
}

static int watching; /* an argument, which may be a pointer that is unset, or freed by now */

static void string(const char *text, size_t room) { runner_text(text, strnlen(text, room)); }

static void real(const void *at, size_t size) {
    runner_real(size == 4 ? *(float *)at : size == 8 ? *(double *)at : *(long double *)at, size == 4);
}

/* A kind and a size for the value, then for its items, then for theirs. */
static void put(const char *at, const size_t *shape) {
    size_t kind = shape[0], size = shape[1];
    if (kind == 'a' && shape[2] == 'c') return string(at, size);
    if (kind == 'a' && shape[2]) {
        runner_raw("[");
        for (size_t offset = 0; offset < size; offset += shape[3])
            runner_raw(offset ? "," : ""), put(at + offset, shape + 2);
        return runner_raw("]");
    }
    if (kind == 'a' || kind == '?' || (kind != 'f' && size > 8)) return runner_raw("{\"opaque\":\"struct\"}");
    if (kind == 'f') return real(at, size);
    long long whole = size == 1 ? *(signed char *)at : size == 2 ? *(short *)at : size == 4 ? *(int *)at
                                                                                            : *(long long *)at;
    if (kind == 'b') runner_raw(whole ? "true" : "false");
    else if (kind == 'c') runner_text(at, 1);
    else if (kind == 'i') runner_signed(whole);
    else if (kind == 'u') runner_unsigned(size == 8 ? whole : whole & ((1LL << 8 * size) - 1));
    else if (kind == 'v' || !whole) runner_raw("null");
    else if (kind == 's' && !watching) string((char *)whole, -1);
    else if (kind == 's' && __sanitizer_get_ownership && __sanitizer_get_ownership((char *)whole))
        string((char *)whole, __sanitizer_get_allocated_size((char *)whole));
    else runner_raw(watching ? "null" : "{\"opaque\":\"pointer\"}");
}

void runner_note(const char *key, const void *at, const size_t *shape) {
    watching = strcmp(key, "value");
    runner_begin(key), put(at, shape), runner_end();
}
