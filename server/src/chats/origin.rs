//! What a chat can start from, other than the trunk alone: a branch, a pull request or an issue.

use toyon_forge::{Item, parse_link};
use toyon_git::Repo;
use toyon_proto::api::{NewMessage, NewProject, Origins, PullState, Remark};
use toyon_proto::event::PullRequest;

use super::headline;
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::credentials::{Acting, address};
use crate::error::{Error, Result};
use crate::projects::checkout::Checkout;
use crate::projects::remote::Remote;
use crate::projects::{self, forge};
use crate::pulls;
use crate::store::Project;

const MAX_BRANCHES: usize = 500;

#[derive(Default)]
pub struct Origin {
    pub title: Option<String>,
    pub commits: Option<Commits>,
}

pub struct Commits {
    reference: String,
    /// Absent for a fork's branch, which the chat cannot push to.
    pub branch: Option<String>,
    pub pull: Option<PullRequest>,
    /// A checkout's own branch of that name comes first.
    may_be_local: bool,
}

async fn is_at(app: &App, project: &Project, url: &str) -> bool {
    let site = forge::site(app, project).await.ok().flatten();
    site.is_some_and(|site| address::of(&forge::address(&site)) == address::of(url))
}

/// The one that is named, or else the one that `from` is an address in, which is added if need be.
pub async fn project(app: &App, actor: &Actor, named: Option<&str>, from: Option<&str>) -> Result<Project> {
    let url = from.and_then(parse_link).map(|(url, _)| url);
    if let Some(named) = named {
        let project = projects::to_read(app, actor, named).await?;
        return match url {
            Some(url) if !is_at(app, &project, &url).await => Err(Error::Invalid(format!(
                "That address is not in {}'s repository. Leave out the project.",
                project.name
            ))),
            _ => Ok(project),
        };
    }
    let url =
        url.ok_or_else(|| Error::Invalid("Name a project, or give the address of an issue or a pull request.".into()))?;
    for project in app.store.projects().await? {
        if actor.sees_project(&project.id) && is_at(app, &project, &url).await {
            return Ok(project);
        }
    }
    actor
        .may(Action::AddProject)
        .map_err(|_| Error::Forbidden("That repository is not one of your projects. Ask an admin to add it."))?;
    projects::add::add(app, actor, NewProject { location: url, ..Default::default() }).await
}

/// Adds to `message` what the agent should read.
pub async fn read(app: &App, actor: &Actor, project: &Project, from: &str, message: &mut NewMessage) -> Result<Origin> {
    let Some((_, item)) = parse_link(from) else {
        if from == project.trunk {
            return Ok(Origin::default());
        }
        if !projects::add::is_branch_name(from).await {
            return Err(Error::Invalid(
                "That is neither a branch's name nor the address of an issue or a pull request.".into(),
            ));
        }
        // What a person has not pushed is theirs, as with `carry`.
        let may_be_local = project.local && actor.can(Action::Administer);
        let commits =
            Commits { reference: format!("refs/heads/{from}"), branch: Some(from.into()), pull: None, may_be_local };
        return Ok(Origin { title: message.text.trim().is_empty().then(|| headline(from)), commits: Some(commits) });
    };
    let forge = forge::connect(app, project, Acting::Reader(Some(&actor.user.id))).await?;

    match item {
        Item::Issue(number) => {
            let issue = forge.issue(number).await?;
            message.attachments.get_or_insert_default().push(pulls::quote(
                format!("Issue #{number}"),
                &issue.title,
                &issue.remarks,
            ));
            if message.text.trim().is_empty() {
                message.text = format!("Resolve issue #{number}.");
            }
            Ok(Origin { title: Some(headline(&issue.title)), commits: None })
        }
        Item::Pull(number) => {
            let pull = forge.pull(number).await?;
            if pull.state == PullState::Merged {
                return Err(Error::Conflict(format!("#{number} is merged. Start from {}.", project.trunk)));
            }
            if pull.base != project.trunk {
                return Err(Error::Conflict(format!(
                    "#{number} is for {}, and this project's chats land on {}.",
                    pull.base, project.trunk
                )));
            }
            if !message.text.trim().is_empty() {
                let description = [Remark { author: "Its author".into(), text: pull.body.clone() }];
                message.attachments.get_or_insert_default().push(pulls::quote(
                    format!("Pull request #{number}"),
                    &pull.title,
                    &description,
                ));
            }
            let is_own =
                !pull.from_fork && pull.branch != project.trunk && projects::add::is_branch_name(&pull.branch).await;
            let commits = Commits {
                reference: forge.pull_ref(number),
                branch: is_own.then(|| pull.branch.clone()),
                pull: is_own.then(|| pulls::summary(&pull, None)),
                may_be_local: false,
            };
            Ok(Origin { title: Some(headline(&pull.title)), commits: Some(commits) })
        }
    }
}

impl Commits {
    /// Brings them into `repo`. Returns the last, and the commit of `trunk`'s history that they go on from.
    pub async fn fetch(
        &self,
        app: &App,
        actor: &Actor,
        project: &Project,
        repo: &Repo,
        trunk: &str,
    ) -> Result<(String, String)> {
        let missing = || {
            Error::NotFound(format!(
                "{} has no branch {}.",
                project.name,
                self.reference.trim_start_matches("refs/heads/")
            ))
        };
        let own = if self.may_be_local { Checkout::of(project).repo.resolve(&self.reference).await? } else { None };
        let tip = match own {
            Some(tip) => repo.fetch(&project.location, &self.reference).run().await.map(|()| tip)?,
            None => {
                let remote =
                    Remote::of(app, project, Acting::Reader(Some(&actor.user.id))).await.map_err(|_| missing())?;
                remote.fetch(repo, &self.reference, trunk).await?.ok_or_else(missing)?
            }
        };
        let unrelated = || Error::Conflict(format!("That branch has no history in common with {}.", project.trunk));
        Ok((tip.clone(), repo.merge_base(&tip, trunk).await?.ok_or_else(unrelated)?))
    }
}

pub async fn list(app: &App, actor: &Actor, project: &Project) -> Result<Origins> {
    actor.may(Action::StartChat)?;
    let acting = Acting::Reader(Some(&actor.user.id));
    let branches = async {
        let mut branches = Vec::new();
        if project.local && actor.can(Action::Administer) {
            let listing =
                Checkout::of(project).repo.git(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
            branches.extend(listing.text().await?.lines().map(String::from));
        }
        if let Ok(remote) = Remote::of(app, project, acting).await {
            branches.extend(remote.branches().await?);
        }
        Result::<_>::Ok(branches)
    };
    let topics = async {
        if forge::site(app, project).await?.is_none() {
            return Result::<_>::Ok(Default::default());
        }
        let forge = forge::connect(app, project, acting).await?;
        let (pulls, issues) = tokio::join!(forge.open_pulls(), forge.open_issues());
        // A repository may have its issues switched off.
        Ok((pulls?, issues.unwrap_or_default()))
    };
    let (branches, topics) = tokio::join!(branches, topics);
    let problem = branches.as_ref().err().or(topics.as_ref().err()).map(Error::to_string);
    let (mut branches, (pulls, issues)) = (branches.unwrap_or_default(), topics.unwrap_or_default());
    branches.retain(|name| *name != project.trunk && !name.starts_with("toyon/"));
    branches.sort();
    branches.dedup();
    branches.truncate(MAX_BRANCHES);
    Ok(Origins { branches, pulls, issues, problem })
}
