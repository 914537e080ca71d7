// The start of the module that holds the calls. A value is reported as its type's name and its Debug text.
use super::*;

pub mod runner_ {
    use std::ffi::{CStr, c_char};

    unsafe extern "C" {
        pub fn runner_ready();
        pub fn runner_done();
        fn runner_begin(key: *const u8);
        fn runner_raw(json: *const u8);
        fn runner_text(text: *const u8, size: usize);
        fn runner_end();
    }

    // A method's receiver is tried as it is before it is borrowed again, so `Shown` wins where it can.
    pub struct Value<'a, T: ?Sized>(pub &'a T);
    pub trait Shown { fn runner_text(&self) -> Option<String>; }
    pub trait Opaque { fn runner_text(&self) -> Option<String> { None } }
    impl<T: ?Sized + std::fmt::Debug> Shown for Value<'_, T> {
        fn runner_text(&self) -> Option<String> { Some(format!("{:?}", self.0)) }
    }
    impl<T: ?Sized> Opaque for &Value<'_, T> {}

    pub fn note<T: ?Sized>(key: &str, _: &T, text: Option<String>) {
        let kind = std::any::type_name::<T>();
        unsafe {
            runner_begin(format!("{key}\0").as_ptr());
            runner_raw(b"[\0".as_ptr());
            runner_text(kind.as_ptr(), kind.len());
            runner_raw(b",\0".as_ptr());
            match text {
                Some(text) => runner_text(text.as_ptr(), text.len()),
                None => runner_raw(b"null\0".as_ptr()),
            }
            runner_raw(b"]\0".as_ptr());
            runner_end();
        }
    }

    #[unsafe(no_mangle)]
    extern "C" fn runner_case(name: *const c_char) -> i32 {
        if std::panic::catch_unwind(super::runner_find(unsafe { CStr::from_ptr(name) }.to_bytes())).is_err() {
            note("panicked", &(), None);
        }
        let _ = std::io::Write::flush(&mut std::io::stdout());
        0
    }
}

use self::runner_::{Opaque as _, Shown as _};

macro_rules! runner_note {
    ($key:expr, $value:expr) => { runner_::note($key, &$value, (&runner_::Value(&$value)).runner_text()) };
}

macro_rules! runner_value {
    ($value:expr) => {
        unsafe { runner_::runner_ready() };
        match &$value {
            runner_value => {
                unsafe { runner_::runner_done() };
                runner_note!("value", *runner_value)
            }
        }
    };
}
