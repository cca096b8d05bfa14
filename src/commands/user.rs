use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::{NewUser, SignedIn, User};
use toyon_proto::event::Budget;

use crate::arguments::UserCommand;
use crate::client::Client;
use crate::output::{Output, table, word};

pub async fn run(client: &Client, output: Output, command: UserCommand) -> Result<()> {
    match command {
        UserCommand::Add { name, role, email } => {
            let added: SignedIn = client.post(&["users"], &NewUser { name, email, role }).await?;
            output.report(&added, |SignedIn { user, token }| {
                format!(
                    "Added {}. Their token, for the sign-in page or TOYON_TOKEN, is shown only now:\n\n{token}",
                    user.name
                )
            })
        }
        UserCommand::List => output.report(&client.get(&["users"]).await?, |users: &Vec<User>| {
            table(
                ["ID", "ROLE", "NAME"],
                users.iter().map(|user| [user.id.clone(), word(&user.role), user.name.clone()]),
            )
        }),
        UserCommand::Budget { name, limits } => {
            let budget = Budget::from(limits);
            client.tell(Method::PUT, &["users", &name, "budget"], &budget).await?;
            output.report(&budget, |_| format!("{name} has a new monthly budget."))
        }
        UserCommand::Revoke { name } => {
            client.send(client.request(Method::DELETE, &["users", &name, "tokens"])).await?;
            output.report(&json!({ "revoked": name }), |_| format!("{name} is signed out everywhere."))
        }
    }
}
