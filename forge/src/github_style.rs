//! The parts of GitHub's REST API that Gitea has too.

use reqwest::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use toyon_proto::api::{CheckState, ForgeCheck, PullState, Remark, Thread, Topic};

use crate::http::Api;
use crate::{Error, Issue, MOST_TOPICS, NewPull, Pull, Result};

#[derive(Deserialize)]
pub struct PullJson {
    pub number: u64,
    title: String,
    body: Option<String>,
    state: String,
    merged_at: Option<IgnoredAny>,
    pub head: Branch,
    base: Branch,
    #[serde(default)]
    pub draft: bool,
    pub mergeable: Option<bool>,
    /// Only GitHub has these.
    pub mergeable_state: Option<String>,
    pub auto_merge: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    name: String,
    pub label: Option<String>,
    sha: String,
    /// Null when a fork has been deleted.
    repo: Option<Repository>,
}

#[derive(Deserialize, PartialEq)]
struct Repository {
    id: u64,
}

impl PullJson {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    /// With what both forges say in the same way.
    pub fn to_pull(&self, url: String, blocked: Option<&str>) -> Pull {
        let ended = if self.merged_at.is_some() { PullState::Merged } else { PullState::Closed };
        Pull {
            number: self.number,
            url,
            title: self.title.clone(),
            body: self.body.clone().unwrap_or_default(),
            state: if self.is_open() { PullState::Open } else { ended },
            branch: self.head.name.clone(),
            base: self.base.name.clone(),
            head: self.head.sha.clone(),
            from_fork: self.head.repo != self.base.repo,
            auto_merge: None,
            blocked: blocked.filter(|_| self.is_open()).map(String::from),
        }
    }
}

#[derive(Deserialize)]
pub struct User {
    login: String,
}

/// The text of an issue, a comment or a review.
#[derive(Deserialize)]
pub struct Text {
    #[serde(alias = "author")]
    user: Option<User>,
    body: Option<String>,
}

impl From<Text> for Remark {
    fn from(text: Text) -> Self {
        Self {
            author: text.user.map_or(crate::DELETED_USER.into(), |user| user.login),
            text: text.body.unwrap_or_default(),
        }
    }
}

#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(flatten)]
    pub text: Text,
}

#[derive(Deserialize)]
pub struct Review {
    pub id: u64,
    state: String,
    /// Only Gitea has these.
    #[serde(default)]
    dismissed: bool,
    #[serde(default)]
    pub comments_count: u64,
    #[serde(flatten)]
    text: Text,
}

#[derive(Deserialize)]
struct IssueJson {
    number: u64,
    title: String,
    pull_request: Option<IgnoredAny>,
    #[serde(flatten)]
    text: Text,
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    #[serde(alias = "status")]
    state: String,
    description: Option<String>,
    target_url: Option<String>,
}

/// `open` is the path of a list that has the pull request if it is there already.
pub async fn open_pull(api: &Api, new: &NewPull<'_>, open: &str) -> Result<PullJson> {
    let body = json!({ "head": new.branch, "base": new.base, "title": new.title, "body": new.body });
    match api.write(Method::POST, "pulls", &body).await {
        Err(refusal @ Error::Refused(_)) => {
            let is_same = |pull: &PullJson| {
                pull.head.name == new.branch && pull.base.name == new.base && pull.head.repo == pull.base.repo
            };
            api.list(open).await?.into_iter().find(is_same).ok_or(refusal)
        }
        created => created,
    }
}

pub async fn set_body(api: &Api, number: u64, body: &str) -> Result<()> {
    api.write::<IgnoredAny>(Method::PATCH, &format!("pulls/{number}"), &json!({ "body": body })).await.map(drop)
}

/// The latest of each name. The combined state is no use: it is `pending` when there are none.
pub async fn statuses(api: &Api, commit: &str) -> Result<Vec<ForgeCheck>> {
    let statuses: Vec<Status> = api.list_at(&format!("commits/{commit}/status"), "/statuses").await?;
    let check = |status: Status| ForgeCheck {
        id: format!("status-{}", status.id),
        name: status.context,
        state: match status.state.as_str() {
            "success" | "warning" | "skipped" => CheckState::Passed,
            "pending" => CheckState::Running,
            _ => CheckState::Failed,
        },
        summary: status.description.filter(|text| !text.is_empty()),
        url: api.link(status.target_url.as_deref()),
    };
    Ok(statuses.into_iter().map(check).collect())
}

/// Without those that the token's owner has not sent yet.
pub async fn reviews(api: &Api, number: u64) -> Result<Vec<Review>> {
    let reviews: Vec<Review> = api.list(&format!("pulls/{number}/reviews")).await?;
    Ok(reviews.into_iter().filter(|review| review.state != "PENDING").collect())
}

/// What was said of the whole pull request.
pub fn general_threads(reviews: Vec<Review>, comments: Vec<Comment>) -> impl Iterator<Item = Thread> {
    let standing = reviews.into_iter().filter(|review| !review.dismissed && review.state != "DISMISSED");
    let reviews = standing.map(|review| (format!("review-{}", review.id), review.text));
    let comments = comments.into_iter().map(|comment| (format!("comment-{}", comment.id), comment.text));
    let said = reviews.chain(comments).filter(|(_, text)| text.body.as_ref().is_some_and(|body| !body.is_empty()));
    said.map(|(id, text)| Thread { id, path: None, line: None, resolved: None, comments: vec![text.into()] })
}

pub async fn issue(api: &Api, number: u64, comments: Vec<Comment>) -> Result<Issue> {
    let issue: IssueJson = api.get(&format!("issues/{number}")).await?;
    let texts = std::iter::once(issue.text).chain(comments.into_iter().map(|comment| comment.text));
    Ok(Issue { title: issue.title, url: api.page("issues", number), remarks: texts.map(Remark::from).collect() })
}

/// Reads `count` of a list, and leaves out the pull requests that a list of issues has in it.
pub async fn topics(api: &Api, path: &str, count: usize, page_kind: &str) -> Result<Vec<Topic>> {
    let listed: Vec<IssueJson> = api.first(path, count).await?;
    let topic =
        |item: IssueJson| Topic { number: item.number, title: item.title, url: api.page(page_kind, item.number) };
    Ok(listed.into_iter().filter(|item| item.pull_request.is_none()).take(MOST_TOPICS).map(topic).collect())
}

pub fn pull_ref(number: u64) -> String {
    format!("refs/pull/{number}/head")
}
