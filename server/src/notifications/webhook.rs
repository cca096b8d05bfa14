use anyhow::Result;
use axum::http::Request;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use toyon_proto::api::{Notification, NotificationKind, Webhook, WebhookFormat};
use url::Url;

pub fn request(hook: &Webhook, app_url: &str, notification: &Notification) -> Result<Request<Vec<u8>>> {
    let Notification { title, body, .. } = notification;
    let (mut url, link) = (Url::parse(&hook.url)?, format!("{app_url}{}", notification.url));
    let (kind, content) = match hook.format {
        WebhookFormat::Ntfy => {
            let priority = if notification.kind == NotificationKind::Asks { "high" } else { "default" };
            // In the query, since headers hold only ASCII.
            url.query_pairs_mut().extend_pairs([("title", title.as_str()), ("click", &link), ("priority", priority)]);
            ("text/plain; charset=utf-8", body.clone())
        }
        WebhookFormat::Slack => {
            // Unescaped, an agent's text could mention a whole channel.
            let text = format!("{title}\n{body}").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let blocks = json!([
                { "type": "section", "text": { "type": "plain_text", "text": text, "emoji": false } },
                { "type": "context", "elements": [{ "type": "mrkdwn", "text": format!("<{link}|Open in Toyon>") }] },
            ]);
            ("application/json", json!({ "text": text, "blocks": blocks, "unfurl_links": false }).to_string())
        }
        WebhookFormat::Json => {
            ("application/json", serde_json::to_string(&Notification { url: link, ..notification.clone() })?)
        }
    };
    let mut request = Request::builder().method("POST").header(CONTENT_TYPE, kind);
    if let Some(password) = url.password() {
        let credentials: Vec<_> =
            percent_encoding::percent_decode_str(&format!("{}:{password}", url.username())).collect();
        request = request.header(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(credentials)));
    }
    let _ = (url.set_username(""), url.set_password(None));
    Ok(request.uri(url.as_str()).body(content.into_bytes())?)
}
