pub mod browser;
mod chat;
mod components;
mod installs;
mod process;
mod repo;
mod server;

use std::time::{Duration, Instant};

pub use chat::Chat;
pub use components::{Runtime, program, skip};
#[allow(unused_imports, reason = "the benchmarks use this harness too")]
pub use process::{Helper, Ran, clean_command, in_tests};
pub use repo::Repo;
pub use server::{KEY, Server, Setup, http};

/// Long enough for a loaded machine. Only a test that is failing anyway waits it out.
pub const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        // An attempt often starts a program, which would slow down what it waits for.
        std::thread::sleep((started.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(400)));
    }
}

/// Makes `name::docker` and `name::bubblewrap` of each function that takes a `Runtime`. `#[docker(…)]` marks the first.
macro_rules! on_each_runtime {
    ($($(#[docker($attribute:meta)])? $name:ident),+ $(,)?) => {$(
        mod $name {
            use crate::harness::Runtime;

            #[test]
            $(#[$attribute])?
            fn docker() {
                Runtime::docker().into_iter().for_each(super::$name);
            }

            #[test]
            fn bubblewrap() {
                Runtime::bubblewrap().into_iter().for_each(super::$name);
            }
        }
    )+};
}

/// The value in an `Option` of a component, or else the end of the test, which has been named as skipped.
macro_rules! need {
    ($component:expr) => {
        match $component {
            Some(component) => component,
            None => return,
        }
    };
}

/// One field of each item of a list.
pub fn column(list: &serde_json::Value, field: &str) -> serde_json::Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
pub fn assert_contains(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "expected {part:?} in:\n{}", text.as_ref());
}
