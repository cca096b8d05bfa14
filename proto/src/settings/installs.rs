//! Which commands only install dependencies, and which files they read.

use super::Settings;

const INSTALLS: [&str; 19] = [
    "npm ci",
    "npm i",
    "npm install",
    "pnpm i",
    "pnpm install",
    "yarn",
    "yarn install",
    "bun i",
    "bun install",
    "bundle",
    "bundle install",
    "uv sync",
    "poetry install",
    "pipenv install",
    "composer install",
    "go mod download",
    "cargo fetch",
    "mix deps.get",
    "deno install",
];

const INPUTS: [&str; 36] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    ".npmrc",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "yarn.lock",
    ".yarnrc",
    ".yarnrc.yml",
    "bun.lock",
    "bun.lockb",
    "bunfig.toml",
    "deno.json",
    "deno.lock",
    "Gemfile",
    "Gemfile.lock",
    ".ruby-version",
    "pyproject.toml",
    "uv.lock",
    "poetry.lock",
    "Pipfile",
    "Pipfile.lock",
    "setup.py",
    "setup.cfg",
    ".python-version",
    "composer.json",
    "composer.lock",
    "go.mod",
    "go.sum",
    "Cargo.toml",
    "Cargo.lock",
    "mix.exs",
    "mix.lock",
    ".nvmrc",
    ".tool-versions",
    "mise.toml",
];

impl Settings {
    /// `prepare`, and the plain installs that open `setup`; then the rest of `setup`.
    pub fn stages(&self) -> (Vec<String>, &[String]) {
        let installs = self.setup.iter().take_while(|command| is_plain_install(command)).count();
        ([&self.prepare, &self.setup[..installs]].concat(), &self.setup[installs..])
    }
}

/// A known install with only flags after it, and nothing for a shell to do.
fn is_plain_install(command: &str) -> bool {
    let (flags, words): (Vec<_>, Vec<_>) =
        command.split(' ').filter(|word| !word.is_empty()).partition(|word| word.starts_with('-'));
    let is_plain = |flag: &&str| flag.chars().all(|c| c.is_ascii_alphanumeric() || "-=.,".contains(c));
    INSTALLS.contains(&words.join(" ").as_str()) && flags.iter().all(is_plain)
}

/// Whether a change to the file at `path` can change what an install gives.
pub fn is_install_input(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    INPUTS.contains(&name)
        || (path.contains("requirements") && name.ends_with(".txt"))
        || name.ends_with(".patch")
        || name.ends_with(".gemspec")
}
