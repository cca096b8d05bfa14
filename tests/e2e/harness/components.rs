use std::io::Write;
use std::path::PathBuf;

#[derive(Clone)]
pub enum Runtime {
    /// With the engine's address.
    Docker(String),
    Bubblewrap,
}

impl Runtime {
    pub fn docker() -> Option<Self> {
        std::env::var("TOYON_TEST_ENGINE").ok().map(Self::Docker).or_else(|| skip("a Docker engine"))
    }

    pub fn bubblewrap() -> Option<Self> {
        program("bwrap").map(|_| Self::Bubblewrap).or_else(|| skip("bubblewrap"))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Docker(_) => "docker",
            Self::Bubblewrap => "bubblewrap",
        }
    }
}

pub fn program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

pub fn skip<T>(component: &str) -> Option<T> {
    let message = format!("SKIPPED {}: it needs {component}\n", std::thread::current().name().unwrap_or("a flow"));
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{message}");
    // Written directly, because the test runner hides what a passing test prints.
    std::io::stderr().write_all(message.as_bytes()).unwrap();
    None
}
