use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{Setup, in_tests};

/// A program of `tests/support`, on the `PATH` of a setup's commands, with the file that it keeps its state in.
pub struct StandIn(PathBuf);

impl StandIn {
    pub fn add(setup: Setup, name: &str) -> (Setup, Self) {
        let (folder, state) = (setup.dir.path().join("bin"), setup.dir.path().join(format!("{name}.json")));
        std::fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(in_tests(&format!("support/{name}.mjs")), folder.join(name)).unwrap();
        let setup = setup.with_env("PATH", &format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        let (setup, stand_in) =
            (setup.with_env(&format!("{}_STATE", name.to_uppercase()), state.to_str().unwrap()), Self(state));
        stand_in.reset(json!({}));
        (setup, stand_in)
    }

    pub fn state(&self) -> Value {
        serde_json::from_slice(&std::fs::read(&self.0).unwrap()).unwrap()
    }

    pub fn reset(&self, state: Value) {
        let draft = self.0.with_extension("draft");
        std::fs::write(&draft, state.to_string()).and_then(|()| std::fs::rename(draft, &self.0)).unwrap();
    }

    /// `key` has dots.
    pub fn set(&self, key: &str, value: Value) {
        let mut state = self.state();
        *key.split('.').fold(&mut state, |within, part| match part.parse::<usize>() {
            Ok(index) if within.is_array() => &mut within[index],
            _ => &mut within[part],
        }) = value;
        self.reset(state);
    }

    pub fn calls(&self) -> Vec<String> {
        let words = |call: &Value| {
            call.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        self.state()["calls"].as_array().into_iter().flatten().map(words).collect()
    }
}
