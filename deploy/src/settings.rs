//! A server's settings, from outside it. An edit of `config.toml` keeps the rest as its owner wrote it.

use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use toml_edit::{DocumentMut, Item, Value};

/// The owner's, which a server reads from its environment.
pub const MODEL_VARIABLES: [&str; 4] = ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"];

/// Whether that variable means something to a server wherever it runs.
pub fn is_for_server(name: &str) -> bool {
    const FOR_COMMANDS: [&str; 7] = ["HOME", "URL", "TOKEN", "GIT_TOKEN", "CONTAINER", "IMAGE", "IMAGE_BASE"];
    match name.strip_prefix("TOYON_") {
        Some(rest) => !FOR_COMMANDS.contains(&rest),
        None => name.starts_with("OTEL_") || MODEL_VARIABLES.contains(&name),
    }
}

pub fn variables(is_wanted: impl Fn(&str) -> bool) -> Vec<(String, String)> {
    let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    all.filter(|(name, value)| is_wanted(name) && !value.is_empty()).collect()
}

pub struct Settings {
    file: PathBuf,
    document: DocumentMut,
}

impl Settings {
    pub fn open(home: &Path) -> Result<Self> {
        let file = home.join("config.toml");
        let text = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.with_context(|| format!("Cannot read {}", file.display()))?,
        };
        Ok(Self { document: text.parse().with_context(|| format!("Fix {}", file.display()))?, file })
    }

    /// By dotted key. Its variable wins, as it does in the server.
    pub fn get<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let written = self.item(key);
        let written =
            written.and_then(|item| item.as_str().map(String::from).or(item.as_integer().map(|n| n.to_string())));
        let variable = std::env::var(format!("TOYON_{}", key.replace('.', "_").to_uppercase())).ok();
        match variable.filter(|text| !text.is_empty()).or(written).map(|text| text.trim().parse()) {
            Some(Err(_)) => {
                bail!("The setting {key} is not valid. Fix it in {} or the environment.", self.file.display())
            }
            value => Ok(value.and_then(Result::ok)),
        }
    }

    fn item(&self, key: &str) -> Option<&Item> {
        key.split('.').try_fold(self.document.as_item(), |table, part| table.get(part))
    }

    /// As it stands in the file, with any comment.
    pub fn written(&self, key: &str) -> Option<String> {
        self.item(key)?.as_value().map(Value::to_string)
    }

    /// Takes what `written` gave.
    pub fn put_back(&mut self, key: &str, written: Option<&str>) -> Result<()> {
        match written {
            Some(text) => {
                self.set(key, format!("key ={text}").parse::<DocumentMut>()?["key"].as_value().context("no value")?)
            }
            None => self.remove(key),
        }
        Ok(())
    }

    pub fn port(&self) -> Result<u16> {
        Ok(self.get("port")?.unwrap_or(toyon_proto::api::USUAL_PORT))
    }

    pub fn preview_ports(&self, port: u16) -> Result<Range<u16>> {
        let first = self.get("previews.first_port")?.unwrap_or(port.saturating_add(1));
        let count = self.get("previews.count")?.unwrap_or(toyon_proto::api::USUAL_PREVIEW_COUNT);
        Ok(first..first.saturating_add(count))
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        match key.split_once('.') {
            Some((table, key)) => {
                self.document.entry(table).or_insert_with(toml_edit::table)[key] = Item::Value(value.into())
            }
            None => self.document[key] = Item::Value(value.into()),
        }
    }

    fn remove(&mut self, key: &str) {
        let Some((name, key)) = key.split_once('.') else { return drop(self.document.remove(key)) };
        let Some(table) = self.document.get_mut(name).and_then(Item::as_table_like_mut) else { return };
        if table.remove(key).is_some() && table.is_empty() {
            self.document.remove(name);
        }
    }

    pub fn save(&self) -> Result<()> {
        write_privately(&self.file.canonicalize().unwrap_or(self.file.clone()), &self.document.to_string())
    }
}

/// In one step, for its owner alone.
pub fn write_privately(file: &Path, text: &str) -> Result<()> {
    let write = || {
        let folder = file.parent().context("it is in no folder")?;
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        anyhow::Ok(draft.persist(file)?.sync_all()?)
    };
    write().with_context(|| format!("Cannot write {}", file.display()))
}
