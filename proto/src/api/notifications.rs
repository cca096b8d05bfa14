use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Notifications {
    /// The `applicationServerKey` to subscribe with, as base64url.
    pub push_key: String,
    /// The endpoint of the subscription that was made with the caller's token.
    pub push_endpoint: Option<String>,
    pub webhook: Option<Webhook>,
}

/// As a browser's `PushSubscription.toJSON()` gives it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PushSubscription {
    pub endpoint: String,
    pub keys: PushKeys,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PushKeys {
    pub p256dh: String,
    pub auth: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub url: String,
    pub format: WebhookFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WebhookFormat {
    /// `url` is a topic's.
    Ntfy,
    /// `url` is an incoming webhook's.
    Slack,
    /// The body is a `Notification`.
    Json,
}

/// What a push carries.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Notification {
    pub kind: NotificationKind,
    /// Null for a test.
    pub chat: Option<String>,
    pub title: String,
    pub body: String,
    /// In the app: `/chats/ID?at=SEQ`.
    pub url: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NotificationKind {
    Asks,
    Finished,
    Failed,
    Test,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// The host that it was sent to.
    pub to: String,
    pub error: Option<String>,
}
