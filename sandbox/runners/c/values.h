/* Comes after the user's code, so it has few names and no names of parameters that a macro could be. */
#pragma once
#ifdef __cplusplus
extern "C" {
#endif
void runner_begin(const char *), runner_end(void), runner_ready(void), runner_done(void);
void runner_raw(const char *), runner_text(const char *, __SIZE_TYPE__), runner_real(double, int);
void runner_signed(long long), runner_unsigned(unsigned long long);
void runner_note(const char *, const void *, const __SIZE_TYPE__ *);
int runner_case(const char *), runner_main(const char *);
#ifdef __cplusplus
}
#else
typedef struct { char runner_unused; } runner_void;
#define RUNNER_SAME(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))
#define RUNNER_KIND(x) _Generic((x), _Bool: 'b', char: 'c', runner_void: 'v', char *: 's', const char *: 's', \
    signed char: 'i', short: 'i', int: 'i', long: 'i', long long: 'i', float: 'f', double: 'f', \
    long double: 'f', unsigned char: 'u', unsigned short: 'u', unsigned: 'u', unsigned long: 'u', \
    unsigned long long: 'u', default: __builtin_classify_type(x) == 5 ? 'p' : '?')
#define RUNNER_IS_ARRAY(x) (!RUNNER_SAME(x, ((void)0, x)))
#define RUNNER_ITEM(x) (*__builtin_choose_expr(RUNNER_IS_ARRAY(x), x, ""))
#define RUNNER_SHAPE(x) RUNNER_IS_ARRAY(x) ? 'a' : RUNNER_KIND(x), sizeof(x)
#define RUNNER_NOTE(key, x) { \
    typedef __typeof__(x) runner_a; \
    typedef __typeof__(RUNNER_ITEM(*(runner_a *)0)) runner_b; \
    typedef __typeof__(RUNNER_ITEM(*(runner_b *)0)) runner_c; \
    static const __SIZE_TYPE__ runner_shape[] = { \
        RUNNER_SHAPE(*(runner_a *)0), RUNNER_SHAPE(*(runner_b *)0), RUNNER_SHAPE(*(runner_c *)0), 0}; \
    runner_note(key, &(x), runner_shape); }
#define RUNNER_VALUE(...) __builtin_choose_expr(RUNNER_SAME((__VA_ARGS__), void), \
    ((__VA_ARGS__), (runner_void){0}), (__VA_ARGS__))
static const runner_void runner_nothing;
#endif
