//! Gitea and Forgejo.

use std::collections::BTreeMap;

use async_trait::async_trait;
use reqwest::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use toyon_proto::api::{ForgeCheck, Thread, Topic};
use toyon_proto::settings::Method;

use crate::github_style::{self as rest, Comment, PullJson, Text};
use crate::http::Api;
use crate::merging::{self, DRAFT};
use crate::{Forge, Issue, MOST_TOPICS, Merge, NewPull, Pull, Result};

/// Its API says the same of both.
const CONFLICTS_OR_UNTESTED: &str = "It conflicts with its base branch, or the forge is still testing the merge.";
const OPEN_PULLS: &str = "pulls?state=open&sort=recentupdate";

pub struct Gitea(pub Api);

#[derive(Deserialize)]
struct LineComment {
    id: u64,
    path: String,
    /// The line in the new file, or 0.
    position: u32,
    /// The line in the old file, or 0.
    original_position: u32,
    resolver: Option<IgnoredAny>,
    #[serde(flatten)]
    text: Text,
}

fn may_be_testing(pull: &PullJson) -> bool {
    pull.is_open() && !pull.draft && pull.mergeable == Some(false)
}

/// Gitea has no threads of its own: its pages group comments by their place.
fn line_threads(mut comments: Vec<LineComment>) -> impl Iterator<Item = Thread> {
    comments.sort_by_key(|comment| comment.id);
    let mut threads = BTreeMap::new();
    for LineComment { id, path, position, original_position, resolver, text } in comments {
        let thread = threads.entry((path.clone(), position, original_position)).or_insert_with(|| Thread {
            id: format!("line-{id}"),
            path: Some(path),
            line: [position, original_position].into_iter().find(|line| *line > 0),
            resolved: Some(resolver.is_some()),
            comments: Vec::new(),
        });
        thread.comments.push(text.into());
    }
    threads.into_values()
}

impl Gitea {
    async fn read_pull(&self, number: u64) -> Result<PullJson> {
        self.0.get(&format!("pulls/{number}")).await
    }

    fn to_pull(&self, found: &PullJson) -> Pull {
        let blocked = found.draft.then_some(DRAFT).or(may_be_testing(found).then_some(CONFLICTS_OR_UNTESTED));
        let pull = found.to_pull(self.0.page("pulls", found.number), blocked);
        // Once the branch is deleted, only the label has its name.
        Pull { branch: found.head.label.clone().filter(|label| !label.is_empty()).unwrap_or(pull.branch), ..pull }
    }

    /// This list has no pages.
    async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.0.get(&format!("issues/{number}/comments")).await
    }
}

#[async_trait]
impl Forge for Gitea {
    async fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull> {
        // The list has no filter by branch, and `pulls/{base}/{head}` may answer with a closed one.
        Ok(self.to_pull(&rest::open_pull(&self.0, new, OPEN_PULLS).await?))
    }

    async fn pull(&self, number: u64) -> Result<Pull> {
        Ok(self.to_pull(&self.read_pull(number).await?))
    }

    async fn set_body(&self, number: u64, body: &str) -> Result<()> {
        rest::set_body(&self.0, number, body).await
    }

    async fn checks(&self, pull: &Pull) -> Result<Vec<ForgeCheck>> {
        rest::statuses(&self.0, &pull.head).await
    }

    async fn check_log(&self, check: &ForgeCheck) -> Result<String> {
        Ok(check.summary.clone().unwrap_or_default())
    }

    async fn threads(&self, number: u64) -> Result<Vec<Thread>> {
        let reviews = rest::reviews(&self.0, number).await?;
        let mut on_lines = Vec::new();
        for review in reviews.iter().filter(|review| review.comments_count > 0) {
            on_lines.append(&mut self.0.get(&format!("pulls/{number}/reviews/{}/comments", review.id)).await?);
        }
        let general = rest::general_threads(reviews, self.comments(number).await?);
        Ok(line_threads(on_lines).chain(general).collect())
    }

    async fn merge(&self, number: u64, head: &str, method: Method, when_ready: bool) -> Result<Merge> {
        let pull = self.to_pull(&merging::once_tested(|| self.read_pull(number), may_be_testing).await?);
        if merging::is_done(&pull, head)? {
            return Ok(Merge::Done);
        }
        if let Some(reason) = pull.blocked {
            return Err(merging::refuse(&reason));
        }
        let path = format!("pulls/{number}/merge");
        let mut body = json!({ "Do": merging::name(method), "head_commit_id": head });
        let mut reply = self.0.try_write(reqwest::Method::POST, &path, &body).await?;
        // It would schedule even one that is ready, and one whose method is forbidden, which then never merges.
        if when_ready && reply.status == StatusCode::METHOD_NOT_ALLOWED && !reply.message().contains("merge style") {
            body["merge_when_checks_succeed"] = true.into();
            reply = self.0.try_write(reqwest::Method::POST, &path, &body).await?;
            if reply.status == StatusCode::CREATED || reply.message().contains("already scheduled") {
                return Ok(Merge::Scheduled);
            }
        }
        self.0.accept(reply).map(|_| Merge::Done)
    }

    async fn cancel_auto_merge(&self, number: u64) -> Result<()> {
        let reply = self.0.try_write(reqwest::Method::DELETE, &format!("pulls/{number}/merge"), &json!({})).await?;
        match reply.status {
            // None is scheduled, unless the pull request itself is not found.
            StatusCode::NOT_FOUND => self.read_pull(number).await.map(drop),
            _ => self.0.accept(reply).map(drop),
        }
    }

    async fn issue(&self, number: u64) -> Result<Issue> {
        rest::issue(&self.0, number, self.comments(number).await?).await
    }

    async fn open_pulls(&self) -> Result<Vec<Topic>> {
        rest::topics(&self.0, OPEN_PULLS, MOST_TOPICS, "pulls").await
    }

    async fn open_issues(&self) -> Result<Vec<Topic>> {
        // Forgejo sorts them. Gitea gives the newest.
        rest::topics(&self.0, "issues?state=open&type=issues&sort=recentupdate", MOST_TOPICS, "issues").await
    }

    fn pull_ref(&self, number: u64) -> String {
        rest::pull_ref(number)
    }
}
