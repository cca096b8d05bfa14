//! A project's people, its rules for landing, and what it is trusted to fetch.

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use toyon_proto::api::{Colleague, ProjectSettings, Role, TeamDetail, Unvouched, word};

use crate::arguments::TeamChange;
use crate::client::Client;
use crate::output::{self, Output, table};

pub async fn change(client: &Client, output: Output, change: TeamChange) -> Result<()> {
    let path = ["projects", &change.project, "team"];
    let mut detail: TeamDetail = client.get(&path).await?;
    let mut team = detail.team.clone();
    for name in &change.remove {
        let person = detail.people.iter().find(|person| person.id == *name || person.name.eq_ignore_ascii_case(name));
        let place = team.listed.iter().position(|id| person.is_some_and(|person| person.id == *id));
        team.listed.remove(place.with_context(|| {
            format!(
                "{} does not list {name}. To keep somebody out of an open project, add --open false.",
                change.project
            )
        })?);
    }
    team.listed.extend(change.add);
    team.open = change.open.unwrap_or(team.open);
    team.landers = change.landers.or(team.landers).filter(|_| !change.anyone_lands);
    team.needs_approval = change.approval.unwrap_or(team.needs_approval);
    if team != detail.team {
        detail = client.ask(client.request(Method::PUT, &path).json(&team)).await?;
    }
    output.report(&detail, |TeamDetail { team, people }| {
        let row = |Colleague { id, name, role }: &Colleague| {
            let lands = *role == Role::Admin
                || (*role == Role::Member && team.landers.as_ref().is_none_or(|ids| ids.contains(id)));
            let [listed, lands] =
                [team.listed.contains(id), lands].map(|is_so| if is_so { "yes" } else { "no" }.into());
            [word(role), listed, lands, name.clone()]
        };
        format!(
            "{}\n\nIt is {}.{}",
            table(["ROLE", "LISTED", "LANDS", "NAME"], people.iter().map(row)),
            if team.open { "open" } else { "only for those listed, and admins" },
            if team.needs_approval { " Landing needs a second person's approval." } else { "" }
        )
    })
}

pub async fn vouch(client: &Client, output: Output, project: &str, yes: bool) -> Result<()> {
    let ProjectSettings { unvouched, .. } = client.get(&["projects", project, "settings"]).await?;
    if unvouched == Unvouched::default() {
        return output.report(&unvouched, |_| "There is nothing new to vouch for.".into());
    }
    let named: Vec<_> = unvouched.image.iter().chain(&unvouched.addresses).map(String::as_str).collect();
    output::remark(&format!("The trunk has come to name:\n  {}", named.join("\n  ")));
    let question = "Fetch those with the server's own access, for everyone in the project to read?";
    ensure!(yes || output::confirm(question), "Nothing was vouched for. Add --yes to do so without being asked.");
    client.tell(Method::POST, &["projects", project, "vouch"], &unvouched).await?;
    output.report(&unvouched, |_| "They are trusted now.".into())
}
