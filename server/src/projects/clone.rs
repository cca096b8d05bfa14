//! A new project's first fetch, which anybody who may add projects can watch.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use toyon_proto::api::Cloning;

use super::remote::{CLONE_LIMIT, Remote};
use super::{mirror, trunk};
use crate::app::App;
use crate::error::Result;
use crate::store::Project;

#[derive(Clone, Default)]
pub struct Clones(Arc<Mutex<BTreeMap<String, String>>>);

impl Clones {
    pub fn list(&self) -> Vec<Cloning> {
        let clones = self.0.lock().expect("never poisoned").clone();
        clones.into_iter().map(|(location, text)| Cloning { location, text }).collect()
    }

    fn say(&self, location: &str, text: &str) {
        let text = toyon_proto::text::one_line(text.trim_start_matches("remote:"), 100);
        self.0.lock().expect("never poisoned").insert(location.into(), text);
    }
}

pub async fn run(app: &App, project: &Project, remote: &Remote) -> Result<()> {
    let (clones, location) = (app.known.clones.clone(), project.location.clone());
    clones.say(&location, "Connecting");
    let refspec = format!("+refs/heads/{}:{}", project.trunk, trunk::REFERENCE);
    let fetch = mirror(app, project).git(["fetch", "--progress", "--no-tags", "--keep", "--", &location, &refspec]);
    let cloned = remote.run(fetch.watch(move |text| clones.say(&location, text)), CLONE_LIMIT).await;
    app.known.clones.0.lock().expect("never poisoned").remove(&project.location);
    cloned.map(drop)
}
