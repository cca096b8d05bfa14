use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::{Invitation, Limits, Link, NewInvitation, NewUser, SignedIn, UserChange, UserDetail, word};
use toyon_proto::event::Budget;

use crate::arguments::{Standing, UserCommand};
use crate::client::Client;
use crate::output::{Output, table, time};

pub async fn run(client: &Client, output: Output, command: UserCommand) -> Result<()> {
    match command {
        UserCommand::Invite { name, standing: Standing { role, projects }, expires } => {
            let made = client.post(&["invitations"], &NewInvitation { role, projects, name, seconds: expires }).await?;
            output.report(&made, |Invitation { url, expires_at, .. }| {
                format!(
                    "This link works once, until {}:\n\n  {}\n",
                    time(*expires_at),
                    url.as_deref().unwrap_or_default()
                )
            })
        }
        UserCommand::Invitations => output.report(&client.get(&["invitations"]).await?, |all: &Vec<Invitation>| {
            let row = |one: &Invitation| {
                [one.id.clone(), word(&one.role), time(one.expires_at), one.name.clone().unwrap_or_default()]
            };
            table(["ID", "ROLE", "EXPIRES", "FOR"], all.iter().map(row))
        }),
        UserCommand::Uninvite { id } => {
            client.tell(Method::DELETE, &["invitations", &id], &()).await?;
            output.report(&json!({ "withdrawn": id }), |_| "Withdrawn.".into())
        }
        UserCommand::Add { name, standing: Standing { role, projects }, email } => {
            let added = client.post(&["users"], &NewUser { name, email, role, projects }).await?;
            output.report(&added, |SignedIn { user, token }| {
                format!(
                    "Added {}. Their token, for the sign-in page or TOYON_TOKEN, is shown only now:\n\n{token}",
                    user.name
                )
            })
        }
        UserCommand::List => output.report(&client.get(&["users"]).await?, |users: &Vec<UserDetail>| describe(users)),
        UserCommand::Set { name, role, projects, all_projects } => {
            let all_projects = (all_projects || projects.is_some()).then_some(all_projects);
            let request =
                client.request(Method::PATCH, &["users", &name]).json(&UserChange { role, all_projects, projects });
            output.report(&client.ask(request).await?, |user| describe(std::slice::from_ref(user)))
        }
        UserCommand::Budget { name, limits } => {
            let budget = Budget::from(limits);
            client.tell(Method::PUT, &["users", &name, "budget"], &budget).await?;
            output.report(&budget, |_| format!("{name} has a new monthly budget."))
        }
        UserCommand::Limits { name, running_chats, memory_mb, disk_mb } => {
            let limits = Limits { running_chats, memory_mb, disk_mb };
            client.tell(Method::PUT, &["users", &name, "limits"], &limits).await?;
            output.report(&limits, |_| format!("{name} has new limits."))
        }
        UserCommand::Link { name } => output
            .report(&client.post(&["users", &name, "sign-in-link"], &()).await?, |Link { url }| {
                format!("This link signs {name} in once, within an hour:\n\n  {url}\n")
            }),
        UserCommand::Tokens { name } => super::tokens::list(client, output, &["users", &name, "tokens"]).await,
        UserCommand::Revoke { name } => {
            client.tell(Method::DELETE, &["users", &name, "tokens"], &()).await?;
            output.report(&json!({ "revoked": name }), |_| format!("{name} is signed out everywhere."))
        }
        UserCommand::Remove { name } => {
            client.tell(Method::DELETE, &["users", &name], &()).await?;
            output.report(&json!({ "removed": name }), |_| format!("{name} is removed. Their chats are kept."))
        }
        UserCommand::Restore { name } => {
            client.tell(Method::POST, &["users", &name, "restore"], &()).await?;
            output.report(&json!({ "restored": name }), |_| format!("{name} is back. `toyon user link` signs them in."))
        }
    }
}

fn describe(users: &[UserDetail]) -> String {
    let row = |UserDetail { user, projects, removed, seen_at, .. }: &UserDetail| {
        [
            user.id.clone(),
            if *removed { "removed".into() } else { word(&user.role) },
            if user.all_projects { "all open".into() } else { projects.len().to_string() },
            seen_at.map(time).unwrap_or_default(),
            user.name.clone(),
        ]
    };
    table(["ID", "ROLE", "PROJECTS", "SEEN", "NAME"], users.iter().map(row))
}
