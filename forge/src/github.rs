//! github.com and GitHub Enterprise.

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use toyon_proto::api::{CheckState, ForgeCheck, Thread, Topic};
use toyon_proto::settings::Method;

use crate::github_style::{self as rest, Comment, PullJson, Text};
use crate::http::{Api, encode};
use crate::merging::{self, BEHIND, CONFLICTS, DRAFT, UNDECIDED};
use crate::{Error, Forge, Issue, MOST_TOPICS, Merge, NewPull, Pull, Result};

const WAITING: &str = "It waits for a required check or review.";

const QUEUE: &str = "query Queue($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    id isMergeQueueEnabled isInMergeQueue autoMergeRequest { enabledAt }
  } }
}";
const THREADS: &str = "query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id path line originalLine isResolved comments(first: 100) { nodes { state body author { login } } } }
    pageInfo { hasNextPage endCursor }
  } } }
}";

pub struct Github(pub Api);

struct Queue {
    /// The pull request's, for mutations.
    id: Value,
    is_required: bool,
    is_joined: bool,
    has_auto_merge: bool,
}

/// A check run, or a job of Actions. A job is a check run too, with the same id.
#[derive(Deserialize)]
struct Run {
    id: u64,
    name: String,
    /// Null until it is over.
    conclusion: Option<String>,
    html_url: Option<String>,
    app: Option<App>,
    #[serde(default)]
    output: Output,
}

#[derive(Deserialize)]
struct App {
    slug: Option<String>,
}

#[derive(Default, Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct WorkflowRun {
    id: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReviewThread {
    id: String,
    path: String,
    /// Null once a push has changed that line.
    line: Option<u32>,
    original_line: Option<u32>,
    is_resolved: bool,
    comments: ReviewComments,
}

#[derive(Deserialize)]
struct ReviewComments {
    nodes: Vec<ReviewComment>,
}

#[derive(Deserialize)]
struct ReviewComment {
    state: String,
    #[serde(flatten)]
    text: Text,
}

fn blocked(pull: &PullJson) -> Option<&'static str> {
    match pull.mergeable_state.as_deref() {
        _ if pull.draft => Some(DRAFT),
        Some("dirty") => Some(CONFLICTS),
        Some("behind") => Some(BEHIND),
        Some("blocked") => Some(WAITING),
        _ => None,
    }
}

fn is_testing(pull: &PullJson) -> bool {
    pull.is_open() && (pull.mergeable.is_none() || pull.mergeable_state.as_deref() == Some("unknown"))
}

impl Github {
    fn owner_and_name(&self) -> (&str, &str) {
        self.0.site.repository.split_once('/').unwrap_or_default()
    }

    fn variables(&self, number: u64) -> Value {
        let (owner, name) = self.owner_and_name();
        json!({ "owner": owner, "name": name, "number": number })
    }

    async fn read_pull(&self, number: u64) -> Result<PullJson> {
        self.0.get(&format!("pulls/{number}")).await
    }

    fn to_pull(&self, pull: &PullJson) -> Pull {
        let auto_merge = Some(pull.is_open() && pull.auto_merge.is_some());
        Pull { auto_merge, ..pull.to_pull(self.0.page("pull", pull.number), blocked(pull)) }
    }

    async fn queue(&self, number: u64) -> Result<Queue> {
        let data = self.0.graphql(QUEUE, &self.variables(number)).await?;
        let pull = &data["repository"]["pullRequest"];
        Ok(Queue {
            id: pull["id"].clone(),
            is_required: pull["isMergeQueueEnabled"] == true,
            is_joined: pull["isInMergeQueue"] == true,
            has_auto_merge: pull["autoMergeRequest"].is_object(),
        })
    }

    /// `name` begins with a capital, as in the name of its input type.
    async fn mutate(&self, name: &str, input: Value) -> Result<()> {
        let field = name[..1].to_lowercase() + &name[1..];
        let query =
            format!("mutation {name}($input: {name}Input!) {{ {field}(input: $input) {{ clientMutationId }} }}");
        self.0.graphql(&query, &json!({ "input": input })).await.map(drop)
    }

    async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.0.list(&format!("issues/{number}/comments")).await
    }

    async fn runs(&self, commit: &str) -> Result<Vec<Run>> {
        match self.0.list_at(&format!("commits/{commit}/check-runs"), "/check_runs").await {
            // A fine-grained token cannot be given the right to read checks, but can read Actions.
            Err(Error::Access(_)) => self.jobs(commit).await,
            runs => runs,
        }
    }

    async fn jobs(&self, commit: &str) -> Result<Vec<Run>> {
        let runs: Vec<WorkflowRun> =
            self.0.list_at(&format!("actions/runs?head_sha={commit}"), "/workflow_runs").await?;
        let mut jobs = Vec::new();
        for run in runs {
            jobs.extend(self.0.list_at(&format!("actions/runs/{}/jobs", run.id), "/jobs").await?);
        }
        Ok(jobs)
    }

    fn to_check(&self, run: Run) -> ForgeCheck {
        let is_job = run.app.is_none_or(|app| app.slug.as_deref() == Some("github-actions"));
        ForgeCheck {
            id: format!("{}-{}", if is_job { "job" } else { "run" }, run.id),
            name: run.name,
            state: match run.conclusion.as_deref() {
                None => CheckState::Running,
                Some("success" | "neutral" | "skipped") => CheckState::Passed,
                Some(_) => CheckState::Failed,
            },
            summary: run.output.title.filter(|title| !title.is_empty()),
            url: self.0.link(run.html_url.as_deref()),
        }
    }
}

#[async_trait]
impl Forge for Github {
    async fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull> {
        let head = encode(&format!("{}:{}", self.owner_and_name().0, new.branch));
        let open = format!("pulls?state=open&head={head}&base={}", encode(new.base));
        Ok(self.to_pull(&rest::open_pull(&self.0, new, &open).await?))
    }

    async fn pull(&self, number: u64) -> Result<Pull> {
        let found = self.read_pull(number).await?;
        let mut pull = self.to_pull(&found);
        // Only GraphQL shows that it is in the merge queue, and only to a token.
        if found.is_open() && found.auto_merge.is_none() {
            pull.auto_merge = if self.0.has_token() { Some(self.queue(number).await?.is_joined) } else { None };
        }
        Ok(pull)
    }

    async fn set_body(&self, number: u64, body: &str) -> Result<()> {
        rest::set_body(&self.0, number, body).await
    }

    async fn checks(&self, pull: &Pull) -> Result<Vec<ForgeCheck>> {
        let runs = self.runs(&pull.head).await?.into_iter().map(|run| self.to_check(run));
        Ok(runs.chain(rest::statuses(&self.0, &pull.head).await?).collect())
    }

    async fn check_log(&self, check: &ForgeCheck) -> Result<String> {
        let id = |prefix| check.id.strip_prefix(prefix)?.parse::<u64>().ok();
        let log = if let Some(job) = id("job-") {
            self.0.log(&format!("actions/jobs/{job}/logs")).await?
        } else if let Some(run) = id("run-") {
            let Run { output, .. } = self.0.get(&format!("check-runs/{run}")).await?;
            Some([output.title, output.summary, output.text].into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
        } else {
            None
        };
        Ok(log.or_else(|| check.summary.clone()).unwrap_or_default())
    }

    async fn threads(&self, number: u64) -> Result<Vec<Thread>> {
        let pointer = "/repository/pullRequest/reviewThreads";
        let on_lines: Vec<ReviewThread> = self.0.nodes(THREADS, self.variables(number), pointer).await?;
        let on_lines = on_lines.into_iter().map(|thread| {
            let sent = thread.comments.nodes.into_iter().filter(|comment| comment.state != "PENDING");
            Thread {
                id: thread.id,
                path: Some(thread.path),
                line: thread.line.or(thread.original_line),
                resolved: Some(thread.is_resolved),
                comments: sent.map(|comment| comment.text.into()).collect(),
            }
        });
        let general = rest::general_threads(rest::reviews(&self.0, number).await?, self.comments(number).await?);
        Ok(on_lines.filter(|thread| !thread.comments.is_empty()).chain(general).collect())
    }

    async fn merge(&self, number: u64, head: &str, method: Method, when_ready: bool) -> Result<Merge> {
        let pull = merging::once_tested(|| self.read_pull(number), is_testing).await?;
        if merging::is_done(&self.to_pull(&pull), head)? {
            return Ok(Merge::Done);
        }
        let queue = self.queue(number).await?;
        let method = merging::name(method);
        // GitHub would let an administrator's token merge past the branch's rules, so they are kept here.
        match blocked(&pull).or(is_testing(&pull).then_some(UNDECIDED)) {
            _ if queue.is_joined => {}
            Some(WAITING) if when_ready && queue.has_auto_merge => {}
            Some(WAITING) if when_ready => {
                let method = method.to_uppercase();
                let input = json!({ "pullRequestId": queue.id, "expectedHeadOid": head, "mergeMethod": method });
                self.mutate("EnablePullRequestAutoMerge", input).await?;
            }
            None | Some(BEHIND) if queue.is_required => {
                self.mutate("EnqueuePullRequest", json!({ "pullRequestId": queue.id, "expectedHeadOid": head }))
                    .await?;
            }
            Some(reason) => return Err(merging::refuse(reason)),
            None => {
                let body = json!({ "sha": head, "merge_method": method });
                self.0.write::<IgnoredAny>(reqwest::Method::PUT, &format!("pulls/{number}/merge"), &body).await?;
                return Ok(Merge::Done);
            }
        }
        Ok(Merge::Scheduled)
    }

    async fn cancel_auto_merge(&self, number: u64) -> Result<()> {
        let queue = self.queue(number).await?;
        if queue.is_joined {
            self.mutate("DequeuePullRequest", json!({ "id": queue.id })).await
        } else if queue.has_auto_merge {
            self.mutate("DisablePullRequestAutoMerge", json!({ "pullRequestId": queue.id })).await
        } else {
            Ok(())
        }
    }

    async fn issue(&self, number: u64) -> Result<Issue> {
        rest::issue(&self.0, number, self.comments(number).await?).await
    }

    async fn open_pulls(&self) -> Result<Vec<Topic>> {
        rest::topics(&self.0, "pulls?state=open&sort=updated&direction=desc", MOST_TOPICS, "pull").await
    }

    async fn open_issues(&self) -> Result<Vec<Topic>> {
        // More are read, since pull requests are among them.
        rest::topics(&self.0, "issues?state=open&sort=updated&direction=desc", 2 * MOST_TOPICS, "issues").await
    }

    fn pull_ref(&self, number: u64) -> String {
        rest::pull_ref(number)
    }
}
