"""Edits to files with prototypes, overloads, guards, attributes and classes as the only home of functions."""

import pytest

from tests.agents.edits.editing import edited

C = """\
#ifndef A_H
#define A_H
#include <stdio.h>

struct P { int x; };
int f(int a);

int g(void) { return f(1); }

int f(int a) {
    return a;
}
#endif
"""
CPP = """\
namespace n {
class S {
public:
    int top() const;
    int size() { return 1; }

private:
    int a = 0;
};

int S::top() const { return a; }

int f(int a) { return a; }

int f(double a) { return 2 * a; }
}  // namespace n
"""
JAVA = """\
import java.util.*;

public class A {
    // Counts.
    private int n;

    int f(int a) {
        return a;
    }

    @Override
    public String toString() {
        return "a";
    }

    int f(long a) {
        return 2;
    }
}
"""
RUST = """\
use std::io::Write;

/// A point.
#[derive(Debug)]
struct P { x: i32 }

impl P {
    /// Its x.
    #[inline]
    fn x(&self) -> i32 { self.x }

    fn y(&self) -> i32 { 0 }
}

impl Drop for P {
    fn drop(&mut self) { bye(); }
}
"""


@pytest.mark.parametrize(
    ("name", "old", "reply", "before", "after"),
    [
        ("c", C, "int f(int a) {\n    return -a;\n}", "return a", "return -a"),
        ("c", C, "struct P { long x; };", "int x", "long x"),
        ("cpp", CPP, "int f(double a) { return a; }", "2 * a", "a"),
        ("cpp", CPP, "int S::top() const { return -a; }", "const { return a", "const { return -a"),
        ("cpp", CPP, "class S {\npublic:\n    int size() { return 2; }\n};", "return 1", "return 2"),
        ("java", JAVA, "public class A {\n    int f(long a) {\n        return a;\n    }\n}", "n 2", "n a"),
        ("rust", RUST, "impl P {\n    fn y(&self) -> i32 { 1 }\n}", "{ 0 }", "{ 1 }"),
        ("rust", RUST, "#[derive(Debug, Eq)]\nstruct P { x: i32 }", "Debug", "Debug, Eq"),
        ("rust", RUST, "impl Drop for P {\n    fn drop(&mut self) { end(); }\n}", "bye", "end"),
    ],
)
def test_a_part_or_the_whole_file_changes_only_its_own_lines(name, old, reply, before, after):
    new = old.replace(before, after)
    assert edited(old, reply, name) == new
    assert edited(old, new, name) == new
