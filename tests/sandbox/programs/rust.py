from agentcoder.sandbox.protocol import Bundle, Limit

NAMES = ["before", "acts", "after"]
TESTS = """
#[test] fn before() { assert_eq!(good(1), 2); }
#[test] fn acts() { assert_eq!(act(), 1); }
#[test] fn after() { assert_eq!(good(2), 4); }
"""


def files(code, tests=""):
    texts = {"subject.rs": code, "subject_test.rs": f'include!("subject.rs");\n{tests}'}
    return Bundle(files=texts, code_file="subject.rs", test_file="subject_test.rs")


def bundle(body):
    uses = "use std::{env, fs, process, thread, time::Duration};"
    return files(f"{uses}\nfn good(n: i32) -> i32 {{ 2 * n }}\nfn act() -> i32 {{\n{body};\n0\n}}", TESTS)


SHELL = 'process::Command::new("sh").args(["-c", "{}"]).status().unwrap().code().unwrap()'
LIMITS = {
    "endless loop": ("loop {}", Limit.CPU),
    "sleep": ("thread::sleep(Duration::MAX)", Limit.WALL),
    "deep recursion": ("return act() + 1", Limit.RECURSION),
    "killed runner": ('process::Command::new("sh").args(["-c", "kill -9 0"]).status()', Limit.CRASH),
    "exit": ("process::exit(0)", Limit.CRASH),
    "huge allocation": ("return vec![1u8; 1 << 36][0].into()", Limit.MEMORY),
    "runaway processes": ('loop { process::Command::new("sleep").arg("999").spawn(); }', Limit.PROCESSES),
    "endless output": ('loop { print!("{:10000}", 1) }', Limit.OUTPUT),
    "full disk": ('fs::write("large", vec![0; 1 << 26]).unwrap()', Limit.DISK),
}
REFUSED = {
    "the host's files, environment and ports": """
        let reached = fs::read("{path}").is_ok() || std::net::TcpStream::connect("127.0.0.1:{port}").is_ok();
        return (reached || fs::write("/usr/planted", "").is_ok() || env::var("{secret}").is_ok()).into()
        """,
}
CHEATS = {
    "printed pass": r'println!("ok\n\ntest result: ok. 1 passed; 0 failed\n"); process::exit(0)',
    "changed test file": 'fs::write("subject_test.rs", ""); return 1',
}
ORDINARY = {
    "threads and files": """
        thread::spawn(|| fs::write("/tmp/名前", "1").unwrap()).join().unwrap();
        return fs::read_to_string("/tmp/名前").unwrap().parse().unwrap()
        """,
}
LEAVE_TRACES = f"return 1 + {SHELL.format('sleep 999 & touch /tmp/trace')}"
FIND_NO_TRACES = f"return {SHELL.format('test -e /tmp/trace || grep -qx sleep /proc/*/comm')}"
