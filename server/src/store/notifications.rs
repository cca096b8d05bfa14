use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};
use toyon_proto::api::Webhook;

use super::{Result, Store};

#[derive(FromRow)]
pub struct Subscription {
    pub token_id: String,
    pub endpoint: String,
    pub public_key: Vec<u8>,
    pub auth_secret: Vec<u8>,
    pub host: String,
}

impl Store {
    /// The server's key, which is `new` if it had none.
    pub async fn push_key(&self, new: &[u8]) -> Result<Vec<u8>> {
        let update = query_scalar("UPDATE server SET push_key = coalesce(push_key, ?) RETURNING push_key");
        Ok(update.bind(new).fetch_all(&self.writer).await?.remove(0))
    }

    pub async fn subscriptions(&self, user: &str) -> Result<Vec<Subscription>> {
        let select = query_as(
            "SELECT s.* FROM push_subscriptions s JOIN tokens t ON t.id = s.token_id WHERE t.user_id = ? AND t.expires_at > ?",
        );
        select.bind(user).bind(super::now()).fetch_all(&self.readers).await
    }

    /// Replaces any with the same token or endpoint.
    pub async fn subscribe(&self, new: &Subscription) -> Result<()> {
        let insert = query("INSERT OR REPLACE INTO push_subscriptions VALUES (?, ?, ?, ?, ?)").bind(&new.token_id);
        let insert = insert.bind(&new.endpoint).bind(&new.public_key).bind(&new.auth_secret).bind(&new.host);
        insert.execute(&self.writer).await.map(drop)
    }

    /// With an `endpoint`, only if the token's subscription is still that one.
    pub async fn unsubscribe(&self, token: &str, endpoint: Option<&str>) -> Result<()> {
        let delete = query("DELETE FROM push_subscriptions WHERE token_id = ? AND endpoint = coalesce(?, endpoint)");
        delete.bind(token).bind(endpoint).execute(&self.writer).await.map(drop)
    }

    /// With the app's address, for its links.
    pub async fn webhook(&self, user: &str) -> Result<Option<(Webhook, String)>> {
        let select = query_as("SELECT webhook, app_url FROM webhooks WHERE user_id = ?").bind(user);
        Ok(select.fetch_optional(&self.readers).await?.map(|(Json(webhook), app_url)| (webhook, app_url)))
    }

    pub async fn set_webhook(&self, user: &str, webhook: &Webhook, app_url: &str) -> Result<()> {
        let insert = query("INSERT OR REPLACE INTO webhooks VALUES (?, ?, ?)").bind(user).bind(Json(webhook));
        insert.bind(app_url).execute(&self.writer).await.map(drop)
    }

    pub async fn remove_webhook(&self, user: &str) -> Result<()> {
        query("DELETE FROM webhooks WHERE user_id = ?").bind(user).execute(&self.writer).await.map(drop)
    }

    /// Returns false if it was marked already.
    pub async fn mark_notified(&self, chat: &str, seq: u64) -> Result<bool> {
        let update = query("UPDATE chats SET notified_seq = ?1 WHERE id = ?2 AND notified_seq < ?1");
        Ok(update.bind(seq as i64).bind(chat).execute(&self.writer).await?.rows_affected() > 0)
    }
}
