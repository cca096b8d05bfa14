//! gitlab.com and GitLab on a team's own server. Its merge requests are pull requests here.

use std::collections::BTreeMap;

use async_trait::async_trait;
use reqwest::Method as Verb;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use toyon_proto::api::{CheckState, ForgeCheck, PullState, Remark, Thread, Topic};
use toyon_proto::settings::Method;

use crate::http::{Api, encode};
use crate::merging::{self, BEHIND, CONFLICTS, DRAFT};
use crate::{DELETED_USER, Error, Forge, Issue, MOST_TOPICS, Merge, NewPull, Pull, Result};

/// The REST API shows notes only to a token, even in a public project.
const ISSUE_NOTES: &str = "query Notes($project: ID!, $number: String!, $after: String) {
  project(fullPath: $project) { issue(iid: $number) { notes(first: 100, after: $after) {
    nodes { system internal body author { username } }
    pageInfo { hasNextPage endCursor }
  } } }
}";

pub struct Gitlab(pub Api);

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    title: String,
    description: Option<String>,
    state: String,
    source_branch: String,
    target_branch: String,
    sha: Option<String>,
    source_project_id: Option<u64>,
    target_project_id: u64,
    /// True for every kind of auto-merge, and on a merge train.
    merge_when_pipeline_succeeds: Option<bool>,
    detailed_merge_status: Option<String>,
    squash: Option<bool>,
    head_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Pipeline {
    sha: String,
    #[serde(rename = "ref")]
    git_ref: String,
}

#[derive(Deserialize)]
struct Commit {
    parent_ids: Vec<String>,
}

/// A pipeline's job, or a status from outside.
#[derive(Deserialize)]
struct Status {
    id: u64,
    name: String,
    status: String,
    allow_failure: Option<bool>,
    description: Option<String>,
    target_url: Option<String>,
}

#[derive(Deserialize)]
struct Discussion {
    id: String,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    body: String,
    author: Option<User>,
    system: bool,
    internal: Option<bool>,
    /// Missing if it cannot be resolved.
    resolved: Option<bool>,
    position: Option<Position>,
}

#[derive(Deserialize)]
struct Position {
    new_path: Option<String>,
    new_line: Option<u32>,
    old_line: Option<u32>,
}

#[derive(Deserialize)]
struct User {
    username: String,
}

#[derive(Deserialize)]
struct IssueJson {
    iid: u64,
    title: String,
    description: Option<String>,
    author: Option<User>,
}

impl MergeRequest {
    fn status(&self) -> &str {
        self.detailed_merge_status.as_deref().unwrap_or("mergeable")
    }

    fn is_testing(&self) -> bool {
        self.state == "opened" && matches!(self.status(), "unchecked" | "checking" | "preparing" | "approvals_syncing")
    }

    fn blocked(&self) -> Option<String> {
        Some(match self.status() {
            _ if self.state != "opened" || self.is_testing() => return None,
            "mergeable" => return None,
            "draft_status" => DRAFT.into(),
            "conflict" | "broken_status" => CONFLICTS.into(),
            "need_rebase" => BEHIND.into(),
            "ci_must_pass" | "ci_still_running" => "It waits for its pipeline to pass.".into(),
            "not_approved" | "requested_changes" => "It waits for approval.".into(),
            "discussions_not_resolved" => "It waits for its threads to be resolved.".into(),
            other => format!("GitLab holds it back: {}.", other.replace('_', " ")),
        })
    }
}

impl Note {
    /// Internal notes are left out, since what an agent reads may end up in public.
    fn is_public_comment(&self) -> bool {
        !self.system && self.internal != Some(true)
    }
}

fn remark(author: Option<User>, text: String) -> Remark {
    Remark { author: author.map_or(DELETED_USER.into(), |user| user.username), text }
}

fn to_thread(Discussion { id, mut notes }: Discussion) -> Option<Thread> {
    notes.retain(Note::is_public_comment);
    let first = notes.first_mut()?;
    let (position, resolved) = (first.position.take(), first.resolved);
    let (path, line) = position.map_or((None, None), |at| (at.new_path, at.new_line.or(at.old_line)));
    let comments = notes.into_iter().map(|note| remark(note.author, note.body)).collect();
    Some(Thread { id, path, line, resolved, comments })
}

/// GitLab runs a line such as `/merge` in a description as a command of the token's owner.
fn is_quick_action(line: &str) -> bool {
    let word = line.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
    word.is_some_and(|word| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

/// Markdown shows `\/` as `/`. GitLab drops carriage returns before it looks, so they go first.
fn escape_quick_actions(body: &str) -> String {
    let escape = |line: &str| match line.trim_start() {
        text if is_quick_action(text) => line.replacen('/', "\\/", 1),
        _ => line.into(),
    };
    body.replace('\r', "").split_inclusive('\n').map(escape).collect()
}

fn unescape_quick_actions(description: &str) -> String {
    let unescape = |line: &str| match line.trim_start().strip_prefix('\\') {
        Some(text) if is_quick_action(text) => line.replacen('\\', "", 1),
        _ => line.into(),
    };
    description.split_inclusive('\n').map(unescape).collect()
}

impl Gitlab {
    async fn read_request(&self, number: u64) -> Result<MergeRequest> {
        self.0.get(&format!("merge_requests/{number}")).await
    }

    async fn update(&self, number: u64, changes: Value) -> Result<()> {
        self.0.write::<IgnoredAny>(Verb::PUT, &format!("merge_requests/{number}"), &changes).await.map(drop)
    }

    fn to_pull(&self, request: MergeRequest) -> Pull {
        let state = match request.state.as_str() {
            "merged" => PullState::Merged,
            "closed" => PullState::Closed,
            // It is `locked` while it is being merged.
            _ => PullState::Open,
        };
        Pull {
            number: request.iid,
            url: self.0.page("-/merge_requests", request.iid),
            blocked: request.blocked(),
            title: request.title,
            body: unescape_quick_actions(&request.description.unwrap_or_default()),
            state,
            branch: request.source_branch,
            base: request.target_branch,
            head: request.sha.unwrap_or_default(),
            from_fork: request.source_project_id != Some(request.target_project_id),
            auto_merge: request.merge_when_pipeline_succeeds.map(|is_set| is_set && state == PullState::Open),
        }
    }

    /// A merged-results pipeline runs on a merge of the head, and not on the head.
    async fn tested_commit(&self, pull: &Pull) -> Result<String> {
        let pipeline = self.read_request(pull.number).await?.head_pipeline;
        let is_of_a_merge =
            |pipeline: &Pipeline| pipeline.git_ref == format!("refs/merge-requests/{}/merge", pull.number);
        if let Some(Pipeline { sha, .. }) = pipeline.filter(is_of_a_merge) {
            let commit: Commit = self.0.get(&format!("repository/commits/{sha}")).await?;
            if commit.parent_ids.contains(&pull.head) {
                return Ok(sha);
            }
        }
        Ok(pull.head.clone())
    }

    fn to_check(&self, status: Status) -> ForgeCheck {
        let is_optional = status.allow_failure == Some(true);
        ForgeCheck {
            id: status.id.to_string(),
            name: status.name,
            state: match status.status.as_str() {
                "success" | "skipped" => CheckState::Passed,
                "failed" | "canceled" | "manual" if is_optional => CheckState::Passed,
                "failed" | "canceled" => CheckState::Failed,
                _ => CheckState::Running,
            },
            summary: status.description.filter(|text| !text.is_empty()),
            url: self.0.link(status.target_url.as_deref()).or_else(|| Some(self.0.page("-/jobs", status.id))),
        }
    }

    async fn topics(&self, kind: &str) -> Result<Vec<Topic>> {
        let path = format!("{kind}?state=opened&order_by=updated_at&sort=desc");
        let listed: Vec<IssueJson> = self.0.first(&path, MOST_TOPICS).await?;
        let url = |number| self.0.page(&format!("-/{kind}"), number);
        Ok(listed.into_iter().map(|item| Topic { number: item.iid, title: item.title, url: url(item.iid) }).collect())
    }
}

#[async_trait]
impl Forge for Gitlab {
    async fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull> {
        let body = json!({
            "source_branch": new.branch,
            "target_branch": new.base,
            "title": new.title,
            "description": escape_quick_actions(new.body),
        });
        match self.0.write(Verb::POST, "merge_requests", &body).await {
            Err(refusal @ Error::Refused(_)) => {
                let (branch, base) = (encode(new.branch), encode(new.base));
                let path = format!("merge_requests?state=opened&source_branch={branch}&target_branch={base}");
                let mut open = self.0.list(&path).await?.into_iter().map(|request| self.to_pull(request));
                open.find(|pull| !pull.from_fork).ok_or(refusal)
            }
            created => Ok(self.to_pull(created?)),
        }
    }

    async fn pull(&self, number: u64) -> Result<Pull> {
        Ok(self.to_pull(self.read_request(number).await?))
    }

    async fn set_body(&self, number: u64, body: &str) -> Result<()> {
        self.update(number, json!({ "description": escape_quick_actions(body) })).await
    }

    async fn checks(&self, pull: &Pull) -> Result<Vec<ForgeCheck>> {
        let commit = self.tested_commit(pull).await?;
        let mut statuses: Vec<Status> = self.0.list(&format!("repository/commits/{commit}/statuses")).await?;
        // A commit can have several pipelines. The last job of each name counts.
        statuses.sort_by_key(|status| status.id);
        let mut latest = BTreeMap::new();
        latest.extend(statuses.into_iter().map(|status| (status.name.clone(), status)));
        Ok(latest.into_values().map(|status| self.to_check(status)).collect())
    }

    async fn check_log(&self, check: &ForgeCheck) -> Result<String> {
        let log = match check.id.parse::<u64>() {
            Ok(job) => self.0.log(&format!("jobs/{job}/trace")).await?,
            Err(_) => None,
        };
        Ok(log.or_else(|| check.summary.clone()).unwrap_or_default())
    }

    async fn threads(&self, number: u64) -> Result<Vec<Thread>> {
        let discussions = self.0.list(&format!("merge_requests/{number}/discussions")).await?;
        Ok(discussions.into_iter().filter_map(to_thread).collect())
    }

    async fn merge(&self, number: u64, head: &str, method: Method, when_ready: bool) -> Result<Merge> {
        let request = merging::once_tested(|| self.read_request(number), MergeRequest::is_testing).await?;
        let (squash, was_squash) = (method == Method::Squash, request.squash == Some(true));
        let pull = self.to_pull(request);
        if merging::is_done(&pull, head)? {
            return Ok(Merge::Done);
        }
        match pull.blocked.as_deref() {
            Some(reason) if !when_ready || [DRAFT, CONFLICTS, BEHIND].contains(&reason) => {
                return Err(merging::refuse(reason));
            }
            Some(_) if pull.auto_merge == Some(true) => return Ok(Merge::Scheduled),
            _ => {}
        }
        // The merge's own `squash` only turns it on.
        if was_squash && !squash {
            self.update(number, json!({ "squash": false })).await?;
        }
        // The project's settings choose between a merge commit and a fast-forward. Older releases know only the last name.
        let body = json!({ "sha": head, "squash": squash, "auto_merge": when_ready, "merge_when_pipeline_succeeds": when_ready });
        let after: MergeRequest = self.0.write(Verb::PUT, &format!("merge_requests/{number}/merge"), &body).await?;
        Ok(if after.state == "merged" { Merge::Done } else { Merge::Scheduled })
    }

    async fn cancel_auto_merge(&self, number: u64) -> Result<()> {
        if self.pull(number).await?.auto_merge == Some(false) {
            return Ok(());
        }
        let path = format!("merge_requests/{number}/cancel_merge_when_pipeline_succeeds");
        let answer: Value = self.0.write(Verb::POST, &path, &json!({})).await?;
        // It reports a failure with status 201.
        if answer["status"] == "error" {
            return Err(Error::Refused("GitLab did not cancel the auto-merge. Cancel it on its page.".into()));
        }
        Ok(())
    }

    async fn issue(&self, number: u64) -> Result<Issue> {
        let issue: IssueJson = self.0.get(&format!("issues/{number}")).await?;
        let variables = json!({ "project": self.0.site.repository, "number": number.to_string() });
        let notes: Vec<Note> = self.0.nodes(ISSUE_NOTES, variables, "/project/issue/notes").await?;
        let comments = notes.into_iter().filter(Note::is_public_comment).map(|note| remark(note.author, note.body));
        let remarks = std::iter::once(remark(issue.author, issue.description.unwrap_or_default())).chain(comments);
        Ok(Issue { title: issue.title, url: self.0.page("-/issues", number), remarks: remarks.collect() })
    }

    async fn open_pulls(&self) -> Result<Vec<Topic>> {
        self.topics("merge_requests").await
    }

    async fn open_issues(&self) -> Result<Vec<Topic>> {
        self.topics("issues").await
    }

    fn pull_ref(&self, number: u64) -> String {
        format!("refs/merge-requests/{number}/head")
    }
}
