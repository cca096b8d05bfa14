//! What the agent and the chat are told when a request does not go through.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use toyon_proto::event::{Event, Pause};

use crate::app::App;
use crate::workers::Worker;

/// Time for a Stop to reach the agent, which would otherwise make an error of the refusal.
const STOP_DELAY: Duration = Duration::from_millis(500);

pub enum Trouble {
    Pause(Pause),
    /// The provider's own refusal, and what the chat should hear of it, since agents retry in silence.
    Refused(Box<Response>, Option<String>),
}

impl From<sqlx::Error> for Trouble {
    fn from(error: sqlx::Error) -> Self {
        Self::passing(format!("Toyon's database failed: {error}."))
    }
}

impl Trouble {
    pub fn passing(text: String) -> Self {
        Self::Refused(Box::new(refusal(StatusCode::BAD_GATEWAY, &text)), Some(text))
    }

    pub async fn report(self, app: &App, worker: &Worker) -> Response {
        let chat = worker.chat().unwrap_or_default();
        let turn = worker.read_orders(|orders| orders.turn.as_ref().map(|turn| turn.number)).flatten();
        match self {
            Self::Pause(pause) => {
                // Between turns there is nothing to pause: the agent is only making a title, say.
                if turn.is_some() {
                    let _ = app.log.append(chat, Event::Paused(pause.clone())).await;
                    tokio::time::sleep(STOP_DELAY).await;
                }
                refusal(StatusCode::PAYMENT_REQUIRED, &pause.text)
            }
            Self::Refused(response, news) => {
                if let Some(news) = news.filter(|news| worker.is_news(&format!("{turn:?} {news}"))) {
                    let _ = app
                        .log
                        .append(chat, Event::notice(format!("{news} The agent will retry; stop it to give up.")))
                        .await;
                }
                *response
            }
        }
    }
}

/// In a shape that both providers' clients understand.
pub fn refusal(status: StatusCode, message: &str) -> Response {
    let body = Json(serde_json::json!({ "type": "error", "error": { "type": "api_error", "message": message } }));
    let retry = if status.is_server_error() { "true" } else { "false" };
    (status, [("x-should-retry", retry)], body).into_response()
}
