//! Pulls a project's image, or builds the default one.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, ensure};
use bollard::errors::Error;
use bollard::query_parameters::{BuildImageOptionsBuilder, CreateImageOptionsBuilder, InspectImageOptions};
use futures::TryStreamExt;
use toyon_proto::text::Tail;

use super::Docker;
use crate::ids::digest;
use crate::runtime::Progress;

const DOCKERFILE: &str = include_str!("../../../../deploy/worker.Dockerfile");
const PROXY_VARIABLES: [&str; 6] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];

impl Docker {
    /// Returns the image's id.
    pub(super) async fn image(&self, wanted: Option<&str>, progress: &Progress) -> Result<String> {
        let recipe = digest(format!("{DOCKERFILE}{:?}", self.settings.base_image));
        let name = wanted.map_or_else(|| format!("toyon-worker:{}", &recipe[..12]), str::to_owned);
        // The name becomes part of a path in the engine's API.
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/:@".contains(c)) && !name.contains("..");
        ensure!(is_name && !name.is_empty(), "\"{name}\" is not an image name. Fix `image` in the project's settings.");
        if let Some(id) = self.find(&name).await? {
            return Ok(id);
        }
        progress.say(format!("Getting the image {name}, which happens once"));
        let _only_one = self.image_locks.lock("image", &name).await;
        match wanted {
            _ if self.find(&name).await?.is_some() => {}
            Some(_) => self.pull(&name, progress).await?,
            None => self.build(&name, progress).await?,
        }
        self.find(&name).await?.with_context(|| format!("The engine has lost the image {name}"))
    }

    async fn find(&self, name: &str) -> Result<Option<String>> {
        match self.engine.inspect_image(name, None::<InspectImageOptions>).await {
            Err(Error::DockerResponseServerError { status_code: 404, .. }) => Ok(None),
            inspected => Ok(inspected?.id),
        }
    }

    async fn pull(&self, name: &str, progress: &Progress) -> Result<()> {
        let mut options = CreateImageOptionsBuilder::new().from_image(name);
        // With no tag at all, the engine would pull every tag.
        if !name.rsplit('/').next().is_some_and(|last| last.contains(':')) {
            options = options.tag("latest");
        }
        let mut downloaded = HashMap::new();
        let steps = self.engine.create_image(Some(options.build()), None, None).try_for_each(|step| {
            if step.status.as_deref() == Some("Downloading") {
                downloaded.insert(step.id, step.progress_detail.and_then(|detail| detail.current).unwrap_or(0));
                progress.say(format!("Pulling {name} ({} MB)", downloaded.values().sum::<i64>() >> 20));
            }
            std::future::ready(Ok(()))
        });
        steps.await.map_err(|error| {
            anyhow!(
                "The image {name} could not be pulled: {}\nFix `image` in the project's settings, or `docker pull` it.",
                words(error)
            )
        })
    }

    async fn build(&self, name: &str, progress: &Progress) -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(DOCKERFILE.len() as u64);
        header.set_mode(0o644);
        let mut context = tar::Builder::new(Vec::new());
        context.append_data(&mut header, "Dockerfile", DOCKERFILE.as_bytes())?;

        let proxies = PROXY_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?)));
        let arguments: HashMap<_, _> =
            proxies.chain(self.settings.base_image.clone().map(|base| ("BASE", base))).collect();
        // The host's network, so that its proxy and resolver work. Only Toyon's own recipe runs here.
        let options = BuildImageOptionsBuilder::new().t(name).buildargs(&arguments).networkmode("host").forcerm(true);
        let mut tail = Tail::default();
        let context = bollard::body_full(context.into_inner()?.into());
        let steps = self.engine.build_image(options.build(), None, Some(context)).try_for_each(|step| {
            let output = step.stream.or(step.status).unwrap_or_default();
            tail.push(output.as_bytes());
            let mut line = Tail::default();
            line.push(output.trim().lines().last().unwrap_or_default().as_bytes());
            if !line.text().is_empty() {
                progress.say(format!("Building the worker image, which happens once: {:.80}", line.text()));
            }
            std::future::ready(Ok(()))
        });
        steps.await.map_err(|error| {
            anyhow!(
                "The worker image could not be built: {}\nCheck the engine's network, or set worker.base_image in \
                 config.toml, then send again.\n{}",
                words(error),
                tail.text()
            )
        })
    }
}

fn words(error: Error) -> String {
    match error {
        Error::DockerStreamError { error } | Error::DockerResponseServerError { message: error, .. } => error,
        other => other.to_string(),
    }
}
