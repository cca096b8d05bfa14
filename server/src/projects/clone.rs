//! A new project's first fetch, which whoever adds it can watch.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use toyon_proto::api::Cloning;

use super::remote::{CLONE_LIMIT, Remote};
use super::{mirror, trunk};
use crate::app::App;
use crate::error::Result;
use crate::store::Project;

/// By user and location.
#[derive(Clone, Default)]
pub struct Clones(Arc<Mutex<BTreeMap<(String, String), String>>>);

impl Clones {
    pub fn list(&self, user: &str) -> Vec<Cloning> {
        let clones = self.0.lock().expect("never poisoned").clone();
        clones
            .into_iter()
            .filter(|((by, _), _)| by == user)
            .map(|((_, location), text)| Cloning { location, text })
            .collect()
    }

    fn say(&self, key: &(String, String), text: &str) {
        let text = toyon_proto::text::one_line(text.trim_start_matches("remote:"), 100);
        self.0.lock().expect("never poisoned").insert(key.clone(), text);
    }
}

pub async fn run(app: &App, project: &Project, remote: &Remote) -> Result<()> {
    let (clones, key) = (app.known.clones.clone(), (project.added_by.clone(), project.location.clone()));
    clones.say(&key, "Connecting");
    let refspec = format!("+refs/heads/{}:{}", project.trunk, trunk::REFERENCE);
    let fetch =
        mirror(app, project).git(["fetch", "--progress", "--no-tags", "--keep", "--", &project.location, &refspec]);
    let own_key = key.clone();
    let cloned = remote.run(fetch.watch(move |text| clones.say(&own_key, text)), CLONE_LIMIT).await;
    app.known.clones.0.lock().expect("never poisoned").remove(&key);
    cloned.map(drop)
}
