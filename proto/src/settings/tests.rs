use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn read(texts: &[&str]) -> Result<Settings, String> {
    let names = ["toyon.json", "toyon.local.json"];
    let files: Vec<_> =
        names.iter().zip(texts).map(|(name, text)| File { name: (*name).into(), bytes: (*text).into() }).collect();
    Settings::from_files(&files).map_err(|error| error.0)
}

const FULL: &str = r#"{
  "prepare": ["npm ci"], // once per snapshot
  "setup": "./make-db $TOYON_WORKTREE",
  "run": { "api": { "cmd": "node server.js", "from": "trunk", "paths": ["server/**"] }, "web": "vite --port $PORT", },
  "check": "npm test",
  "land": { "route": "push", "method": "rebase", "automerge": false },
  "timeouts": { "check": "90s" },
}"#;

#[test]
fn reads_long_and_short_forms() {
    let settings = read(&[FULL]).unwrap();
    assert_eq!(settings.setup, ["./make-db $TOYON_WORKTREE"]);
    assert_eq!(settings.run["api"].from, Source::Trunk);
    assert_eq!(settings.run["web"].cmd, "vite --port $PORT");
    assert_eq!(settings.preview_server(), Some("web"));
    assert_eq!(
        settings.land,
        Land { route: Some(Route::Push), method: Method::Rebase, automerge: false, ..Land::default() }
    );
    assert_eq!((settings.timeouts.check.as_secs(), settings.timeouts.setup.as_secs()), (90, 600));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    assert_eq!(read(&[&format!("\u{feff}{}", FULL.replace('\n', "\r\n"))]), read(&[FULL]));
}

#[test]
fn an_error_names_file_line_and_key() {
    let error = read(&["{\n \"run\": {\n  \"web\": 5\n }\n}"]).unwrap_err();
    assert_eq!(error, "toyon.json, line 3, key run.web: expected a command, or an object with \"cmd\"");
    let error = read(&["{}", "{\n\"land\": { \"route\": \"post\" } }"]).unwrap_err();
    assert!(error.starts_with("toyon.local.json, line 2, key land.route: unknown variant `post`"), "{error}");
    assert!(read(&["{\n\n\"run\": {"]).unwrap_err().starts_with("toyon.json, line 3"));
    let error = read(&["{\n\"preview\": \"app\" }", "{}"]).unwrap_err();
    assert_eq!(error, "toyon.json, line 2, key preview: \"app\" is not one of the commands under run");
    assert!(read(&[r#"{ "cache": ["../up"] }"#]).unwrap_err().contains("not a path inside"));
}

#[test]
fn deep_and_large_files_are_refused() {
    assert!(read(&[&"[".repeat(100_000)]).unwrap_err().contains("line 1"));
    assert!(read(&[&" ".repeat(300_000)]).unwrap_err().contains("larger than 256 KB"));
}

#[test]
fn a_local_file_overrides_key_by_key() {
    let settings = read(&[FULL, r#"{ "run": { "api": null }, "land": { "route": "merge" } }"#]).unwrap();
    assert_eq!(settings.run.keys().collect::<Vec<_>>(), ["web"]);
    assert_eq!(
        settings.land,
        Land { route: Some(Route::Merge), method: Method::Rebase, automerge: false, ..Land::default() }
    );
}

#[test]
fn a_chat_cannot_change_its_own_rules() {
    let own = r#"{ "check": "true", "image": "mine", "prepare": [], "setup": "fixed", "land": { "route": "merge" },
        "run": { "web": "fixed", "api": "mine", "extra": { "cmd": "mine", "from": "trunk" } } }"#;
    let trunk = read(&[FULL]).unwrap();
    let mut expected = trunk.clone();
    expected.setup = vec!["fixed".into()];
    expected.run["web"].cmd = "fixed".into();
    assert_eq!(trunk.for_chat(read(&[own]).unwrap()), expected);
}

#[test]
fn plain_installs_that_open_setup_count_as_prepare() {
    let settings =
        read(&[r#"{ "prepare": "a", "setup": ["npm  ci --no-audit", "uv sync", "npm ci && b", "npm ci"] }"#]).unwrap();
    let (prepare, setup) = settings.stages();
    assert_eq!(
        (prepare.join("|"), setup.join("|")),
        ("a|npm  ci --no-audit|uv sync".into(), "npm ci && b|npm ci".into())
    );
    for command in ["npm install left-pad", "npm ci --prefix=$HOME", "yarn build"] {
        assert!(read(&[&format!(r#"{{ "setup": "{command}" }}"#)]).unwrap().stages().0.is_empty());
    }
}

#[test]
fn the_schemas_example_uses_every_key_and_every_key_is_known() {
    let schema: serde_json::Value = serde_json::from_str(SCHEMA).unwrap();
    let keys = |value: &serde_json::Value| {
        value.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(keys(&schema["examples"][0]), keys(&schema["properties"]));
    assert_eq!(read(&[&schema["examples"][0].to_string()]).unwrap().unknown_keys().count(), 0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(at in 0..FULL.len(), cut in 0..8usize, insert in "[\\PC\n\"{}\\[\\],:/]{0,4}") {
        let damaged = format!("{}{insert}{}", &FULL[..at], &FULL[(at + cut).min(FULL.len())..]);
        if let Err(error) = read(&[&damaged]) {
            prop_assert!(error.starts_with("toyon.json"), "{}", error);
        }
    }
}
