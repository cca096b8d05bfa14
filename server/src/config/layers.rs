//! Where each setting's value comes from: defaults, then `config.toml`, then the environment, then flags.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use toyon_proto::api::{Overrides, Setting};

use super::Config;

const ON_DEMAND_STOP_AFTER: Duration = Duration::from_mins(30);

impl Config {
    pub fn load(file: &Path, flags: &Overrides) -> Result<Self> {
        let text = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.with_context(|| format!("Cannot read {}", file.display()))?,
        };
        Self::layered(&text, |name| std::env::var(name).ok(), flags)
            .map_err(|error| anyhow!("{}", error.to_string().replace("config.toml", &file.display().to_string())))
    }

    pub fn layered(text: &str, variable: impl Fn(&str) -> Option<String>, flags: &Overrides) -> Result<Self> {
        let in_file =
            |error: toml::de::Error| anyhow!("Fix config.toml, then start again. {}", error.to_string().trim());
        let mut config: Self = toml::from_str(text).map_err(in_file)?;
        let written = leaves(&json!(toml::from_str::<toml::Table>(text).map_err(in_file)?));
        let mut sources: Vec<_> = written.into_iter().map(|(key, _)| (key, "config.toml".to_owned())).collect();

        let mut values = json!(config);
        for (key, present) in leaves(&values) {
            let name = format!("TOYON_{}", key.replace('.', "_").to_uppercase());
            let Some(text) = variable(&name).filter(|text| !text.trim().is_empty()) else { continue };
            *key.split('.').fold(&mut values, |table, part| &mut table[part]) = read_like(&present, text.trim());
            config = serde_json::from_value(values.clone()).map_err(|error| anyhow!("Fix {name}: {error}."))?;
            sources.push((key, name));
        }
        // A flag that only repeats its variable is that variable, as the command line reads both.
        if let Some(port) = flags.port.filter(|port| *port != config.port) {
            config.port = port;
            sources.push(("port".into(), "--port".into()));
        }
        if flags.runtime.is_some() && flags.runtime != config.runtime {
            config.runtime.clone_from(&flags.runtime);
            sources.push(("runtime".into(), "--runtime".into()));
        }
        // Nobody at another machine could start it again.
        if flags.on_demand && config.stop_after.is_none() && config.front.url.is_none() && config.tls.is_none() {
            config.stop_after = Some(ON_DEMAND_STOP_AFTER);
            sources.push(("stop_after".into(), "--on-demand".into()));
        }
        config.sources = sources.into_iter().collect();
        config.settled()
    }

    /// Without secrets.
    pub fn describe(&self) -> Vec<Setting> {
        let describe = |(key, value): (String, Value)| {
            let source = self.sources.get(&key).or_else(|| self.sources.get(key.split('.').next()?));
            let source = source.map_or("default", String::as_str).into();
            Setting { value: without_secrets(&key, value), source, key }
        };
        leaves(&json!(self)).into_iter().map(describe).collect()
    }
}

/// By dotted key.
fn leaves(value: &Value) -> Vec<(String, Value)> {
    let of_field = |(name, value): (&String, &Value)| match value.as_object().is_some_and(|table| !table.is_empty()) {
        true => leaves(value).into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect(),
        false => vec![(name.clone(), value.clone())],
    };
    value.as_object().into_iter().flatten().flat_map(of_field).collect()
}

/// As in the file, but text needs no quotes, and a list no brackets.
fn read_like(present: &Value, text: &str) -> Value {
    match (present, text.parse::<toml::Value>()) {
        (Value::Array(_), _) if !text.starts_with('[') => text.split(',').map(str::trim).collect(),
        (Value::String(_), _) | (_, Err(_)) => text.into(),
        (_, Ok(value)) => json!(value),
    }
}

fn without_secrets(key: &str, value: Value) -> Value {
    const HIDDEN: &str = "hidden";
    match value.as_str().map(url::Url::parse) {
        Some(_) if key.ends_with("secret") => HIDDEN.into(),
        Some(Ok(mut url)) if url.has_host() && (url.authority().contains('@') || url.query().is_some()) => {
            if url.authority().contains('@') {
                let _ = (url.set_username(HIDDEN), url.set_password(None));
            }
            url.set_query(url.query().and(Some(HIDDEN)));
            url.as_str().into()
        }
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str, variables: &[(&str, &str)], flags: Overrides) -> Result<Config> {
        let variable = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        Config::layered(text, variable, &flags)
    }

    fn shown(config: &Config, key: &str) -> String {
        let Setting { value, source, .. } = config.describe().into_iter().find(|setting| setting.key == key).unwrap();
        format!("{value} from {source}")
    }

    #[test]
    fn each_layer_wins_over_the_one_before() {
        let variables = [
            ("TOYON_PORT", "2"),
            ("TOYON_SPARES", "3"),
            ("TOYON_HOST", ""),
            ("TOYON_FRONT_FROM", "10.0.0.0/8, ::1"),
            ("TOYON_STOP_AFTER", "15m"),
            ("TOYON_MEMORY_BUDGET_MB", "900"),
        ];
        let flags = Overrides { port: Some(4), on_demand: true, ..Overrides::default() };
        let config = load("\u{feff}port = 1\r\nspares = 2\r\nhost = 'box'", &variables, flags).unwrap();
        assert_eq!(shown(&config, "port"), "4 from --port");
        assert_eq!(shown(&config, "spares"), "3 from TOYON_SPARES");
        assert_eq!(shown(&config, "host"), r#""box" from config.toml"#);
        assert_eq!(shown(&config, "front.from"), r#"["10.0.0.0/8","::1/128"] from TOYON_FRONT_FROM"#);
        assert_eq!(shown(&config, "stop_after"), r#""15m" from TOYON_STOP_AFTER"#);
        assert_eq!(shown(&config, "memory.budget_mb"), "900 from TOYON_MEMORY_BUDGET_MB");
        assert_eq!(shown(&config, "overlays"), "true from default");
        let refusal = load("", &[("TOYON_SPARES", "many")], Overrides::default()).unwrap_err().to_string();
        assert!(refusal.starts_with("Fix TOYON_SPARES"), "{refusal}");
    }

    #[test]
    fn only_a_server_that_nobody_else_reaches_stops_for_having_been_started_on_demand() {
        let stop_after =
            |text| load(text, &[], Overrides { on_demand: true, ..Overrides::default() }).unwrap().stop_after;
        assert_eq!(stop_after(""), Some(ON_DEMAND_STOP_AFTER));
        assert_eq!(stop_after("front = { url = 'https://box.example', from = ['::1'] }"), None);
    }

    #[test]
    fn secrets_are_hidden() {
        let text = "base_urls.openai = 'https://me:made-up@box.example/v1?key=made-up'
            oidc = { issuer = 'https://id.example', client_id = 'a', client_secret = 'made-up', allow = [] }";
        let settings = json!(load(text, &[], Overrides::default()).unwrap().describe()).to_string();
        assert!(settings.contains("box.example/v1") && !settings.contains("made-up"), "{settings}");
    }
}
