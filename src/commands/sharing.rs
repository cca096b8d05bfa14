//! Letting other people at a chat.

use anyhow::{Context, Result};
use reqwest::Method;
use toyon_proto::api::{Chat, NewPreviewLink, PreviewLink, Sharing};

use crate::client::Client;
use crate::output::{Output, remark, table, time};

pub async fn share(
    client: &Client,
    id: &str,
    private: Option<bool>,
    invite: Vec<String>,
    uninvite: &[String],
) -> Result<()> {
    let Chat { mut invited, .. } = client.get(&["chats", id]).await?;
    for name in uninvite {
        let place = invited.iter().position(|person| person.id == *name || person.name.eq_ignore_ascii_case(name));
        invited.remove(place.with_context(|| format!("{name} is not invited to this chat."))?);
    }
    let invited = Some(invited.into_iter().map(|person| person.id).chain(invite).collect());
    client.tell(Method::PATCH, &["chats", id, "sharing"], &Sharing { private, invited }).await
}

pub async fn link(client: &Client, output: Output, id: &str, seconds: Option<u64>) -> Result<()> {
    let link: PreviewLink = client.post(&["chats", id, "preview-links"], &NewPreviewLink { seconds }).await?;
    remark(&format!(
        "{}\nIt lasts until {}, or `toyon chat unlink {id} {}`.",
        link.warning,
        time(link.expires_at),
        link.id
    ));
    output.report(&link, |link| link.url.clone().unwrap_or_default())
}

pub async fn list_links(client: &Client, output: Output, id: &str) -> Result<()> {
    output.report(&client.get(&["chats", id, "preview-links"]).await?, |links: &Vec<PreviewLink>| {
        table(
            ["ID", "EXPIRES", "BY"],
            links.iter().map(|link| [link.id.clone(), time(link.expires_at), link.by.name.clone()]),
        )
    })
}
