//! How the usual kinds of project are installed, run and tested.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use toyon_proto::jsonc;

pub const CLUES: [&str; 24] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    ".yarnrc.yml",
    "manage.py",
    "requirements.txt",
    "pyproject.toml",
    "uv.lock",
    "main.py",
    "app.py",
    "app/main.py",
    "Gemfile",
    "config.ru",
    "go.mod",
    "main.go",
    "Cargo.toml",
    "src/main.rs",
    "index.html",
    "public/index.html",
    ".devcontainer/devcontainer.json",
    ".devcontainer.json",
];

/// Files by path, with their text.
type Clues = BTreeMap<String, String>;

pub struct Guess {
    pub reason: String,
    pub settings: Value,
}

#[derive(Default)]
struct Stack {
    name: String,
    prepare: Vec<String>,
    setup: Option<String>,
    web: Option<String>,
    check: Option<String>,
}

pub fn guess(clues: &Clues) -> Option<Guess> {
    // Rails and Django projects often have a package.json too. The first with a page wins.
    let mut stacks: Vec<_> =
        [rails, python, node, go, cargo, plain_html].iter().filter_map(|stack| stack(clues)).collect();
    let index = stacks.iter().position(|stack| stack.web.is_some()).unwrap_or(0);
    let Stack { mut name, prepare, setup, web, check } = stacks.drain(..).nth(index).unwrap_or_default();
    let container =
        [".devcontainer/devcontainer.json", ".devcontainer.json"].iter().find_map(|path| json_file(clues, path));
    let image = container.map(|container| container["image"].clone()).filter(Value::is_string);
    if image.is_some() {
        name += if name.is_empty() { "the dev container's image" } else { ", in the dev container's image" };
    }
    let mut settings = json!({
        "image": image,
        "prepare": Some(prepare).filter(|commands| !commands.is_empty()),
        "setup": setup.map(|command| [command]),
        "run": web.map(|command| json!({ "web": command })),
        "check": check,
    });
    settings.as_object_mut()?.retain(|_, value| !value.is_null());
    (!name.is_empty()).then_some(Guess { reason: name, settings })
}

fn json_file(clues: &Clues, path: &str) -> Option<Value> {
    jsonc::parse::<serde::de::IgnoredAny>(path, clues.get(path)?.as_bytes()).ok().map(|(_, json)| json)
}

fn node(clues: &Clues) -> Option<Stack> {
    let package = json_file(clues, "package.json")?;
    let has = |path: &str| clues.contains_key(path);
    let declared = package["packageManager"].as_str().and_then(|pin| pin.split('@').next());
    let (manager, install) = match declared {
        _ if has("pnpm-lock.yaml") => ("pnpm", "pnpm install --frozen-lockfile"),
        _ if has("bun.lock") || has("bun.lockb") => ("bun", "bun install --frozen-lockfile"),
        _ if has("yarn.lock") && has(".yarnrc.yml") => ("yarn", "yarn install --immutable"),
        _ if has("yarn.lock") => ("yarn", "yarn install --frozen-lockfile"),
        _ if has("package-lock.json") => ("npm", "npm ci"),
        Some("pnpm") => ("pnpm", "pnpm install"),
        Some("bun") => ("bun", "bun install"),
        Some("yarn") => ("yarn", "yarn install"),
        _ => ("npm", "npm install --no-package-lock"),
    };
    let uses = |name: &str| ["dependencies", "devDependencies"].iter().any(|kind| package[kind][name].is_string());
    let frameworks = [("next", "Next.js", "next dev"), ("astro", "Astro", "astro dev"), ("vite", "Vite", "vite")];
    let framework = frameworks.into_iter().find(|(tool, ..)| uses(tool));
    let script = |name: &str| package["scripts"][name].as_str();
    let web = match (script("dev"), framework) {
        // Run directly, which saves starting the package manager first.
        (Some(dev), Some((tool, _, usual)))
            if [tool, usual, "vite dev"].contains(&dev) && script("predev").is_none() =>
        {
            Some(format!("{dev} --port $PORT"))
        }
        (Some(_), _) => Some(format!("{manager} run dev")),
        (None, Some((.., usual))) => Some(format!("{usual} --port $PORT")),
        (None, None) => script("start").map(|_| format!("{manager} run start")),
    };
    Some(Stack {
        name: format!("{} with {manager}", framework.map_or("Node", |(_, name, _)| name)),
        prepare: vec![install.into()],
        // `CI` keeps test runners from watching.
        check: script("test")
            .filter(|test| !test.contains("no test specified"))
            .map(|_| format!("CI=true {manager} run test")),
        web,
        setup: None,
    })
}

fn python(clues: &Clues) -> Option<Stack> {
    let manifests: String =
        ["requirements.txt", "pyproject.toml"].iter().filter_map(|path| clues.get(*path)).cloned().collect();
    let install = match () {
        _ if clues.contains_key("uv.lock") => ".venv/bin/pip install uv && .venv/bin/uv sync --frozen --inexact",
        _ if clues.contains_key("requirements.txt") => ".venv/bin/pip install -r requirements.txt",
        _ if clues.contains_key("pyproject.toml") => ".venv/bin/pip install -e .",
        _ => return None,
    };
    let prepare = vec!["python3 -m venv .venv".into(), install.into()];
    let pytest = manifests.contains("pytest").then(|| ".venv/bin/python -m pytest".to_owned());
    if clues.contains_key("manage.py") {
        let manage = |words| Some(format!(".venv/bin/python manage.py {words}"));
        let check = pytest.or(manage("test"));
        return Some(Stack {
            name: "Django".into(),
            prepare,
            setup: manage("migrate"),
            web: manage("runserver $PORT"),
            check,
        });
    }
    let app = ["main.py", "app.py", "app/main.py"].into_iter().find_map(|path| {
        let variable =
            clues.get(path)?.lines().find(|line| line.contains("FastAPI("))?.split(['=', ':']).next()?.trim();
        let module = path.trim_end_matches(".py").replace('/', ".");
        variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then(|| format!("{module}:{variable}"))
    });
    let web = app.map(|app| format!(".venv/bin/python -m uvicorn {app} --reload --port $PORT"));
    Some(Stack {
        name: if web.is_some() { "FastAPI" } else { "Python" }.into(),
        prepare,
        setup: None,
        web,
        check: pytest,
    })
}

fn rails(clues: &Clues) -> Option<Stack> {
    clues.get("Gemfile").filter(|gems| gems.contains("rails") && clues.contains_key("config.ru"))?;
    Some(Stack {
        name: "Rails".into(),
        prepare: vec!["bundle config set --global path ~/gems && bundle install".into()],
        setup: Some("bundle exec rails db:prepare".into()),
        web: Some("bundle exec rails server -p $PORT".into()),
        check: Some("bundle exec rails test".into()),
    })
}

fn go(clues: &Clues) -> Option<Stack> {
    let sources = format!("{}{}", clues.get("go.mod")?, clues.get("main.go").map_or("", String::as_str));
    let serves = clues.contains_key("main.go")
        && ["ListenAndServe", "gin-gonic/", "labstack/echo", "go-chi/", "gofiber/"]
            .iter()
            .any(|sign| sources.contains(sign));
    let (prepare, check) = (vec!["go mod download".into()], Some("go test ./...".into()));
    Some(Stack { name: "Go".into(), prepare, setup: None, web: serves.then(|| "go run .".into()), check })
}

fn cargo(clues: &Clues) -> Option<Stack> {
    let manifest = clues.get("Cargo.toml")?;
    let serves = clues.contains_key("src/main.rs")
        && ["axum", "actix-web", "rocket", "warp", "poem"].iter().any(|sign| manifest.contains(sign));
    let (prepare, check) = (vec!["cargo fetch".into()], Some("cargo test".into()));
    Some(Stack { name: "Cargo".into(), prepare, setup: None, web: serves.then(|| "cargo run".into()), check })
}

fn plain_html(clues: &Clues) -> Option<Stack> {
    let (_, folder) = [("index.html", "."), ("public/index.html", "public")]
        .into_iter()
        .find(|(page, _)| clues.contains_key(*page))?;
    let web = Some(format!("python3 -m http.server $PORT --directory {folder}"));
    Some(Stack { name: "static HTML".into(), web, ..Stack::default() })
}

#[cfg(test)]
mod tests {
    use toyon_proto::settings::{File, Settings};

    use super::*;

    /// The reason, the last `prepare` command and the page's command.
    fn guessed(files: &[(&str, &str)]) -> String {
        assert!(files.iter().all(|(path, _)| CLUES.contains(path)));
        let Some(guess) = guess(&files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect())
        else {
            return "nothing".into();
        };
        let settings =
            Settings::from_files([&File { name: "guess".into(), bytes: guess.settings.to_string().into() }]).unwrap();
        let parts = [
            Some(&guess.reason),
            settings.prepare.last(),
            settings.run.get("web").map(|run| &run.cmd),
            settings.image.as_ref(),
        ];
        parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn node_projects() {
        let vite = ("package.json", r#"{ "scripts": { "dev": "vite" }, "devDependencies": { "vite": "8" } }"#);
        let next =
            ("package.json", r#"{ "scripts": { "dev": "next dev --webpack" }, "dependencies": { "next": "16" } }"#);
        let astro = ("package.json", "\u{feff}{ \"dependencies\": { \"astro\": \"5\", \"vite\": \"8\" } }");
        assert_eq!(
            guessed(&[vite, ("package-lock.json", ""), ("index.html", "")]),
            "Vite with npm | npm ci | vite --port $PORT"
        );
        assert_eq!(
            guessed(&[next, ("pnpm-lock.yaml", "")]),
            "Next.js with pnpm | pnpm install --frozen-lockfile | pnpm run dev"
        );
        assert_eq!(
            guessed(&[astro, ("bun.lock", "")]),
            "Astro with bun | bun install --frozen-lockfile | astro dev --port $PORT"
        );
        assert_eq!(
            guessed(&[("package.json", "{}"), ("yarn.lock", "")]),
            "Node with yarn | yarn install --frozen-lockfile"
        );
    }

    #[test]
    fn other_projects() {
        let starts = |files: &[(&str, &str)], start: &str, end: &str| {
            let guessed = guessed(files);
            assert!(guessed.starts_with(start) && guessed.ends_with(end), "{guessed}");
        };
        starts(
            &[("manage.py", ""), ("requirements.txt", "Django"), ("package.json", "{}")],
            "Django",
            "runserver $PORT",
        );
        starts(
            &[("pyproject.toml", ""), ("app/main.py", "api: FastAPI = FastAPI()")],
            "FastAPI",
            "app.main:api --reload --port $PORT",
        );
        starts(&[("Gemfile", "gem 'rails'"), ("config.ru", "")], "Rails", "-p $PORT");
        starts(&[("go.mod", ""), ("main.go", "http.ListenAndServe")], "Go", "go run .");
        starts(&[("Cargo.toml", "axum = \"1\""), ("src/main.rs", "")], "Cargo", "cargo run");
        starts(&[("Cargo.toml", "")], "Cargo", "cargo fetch");
        starts(
            &[("index.html", ""), (".devcontainer.json", "// ours\n{ \"image\": \"a:1\", }")],
            "static HTML, in the dev",
            "a:1",
        );
        assert_eq!(guessed(&[]), "nothing");
    }
}
