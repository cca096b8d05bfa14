use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use toyon_proto::api::Problem;
use toyon_proto::jsonc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was not done. Each message gives the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "You are not signed in, or your token has expired or was revoked. Sign in again with `toyon login`, or with `toyon` on the server."
    )]
    Unauthenticated,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    /// Not possible as things are now.
    #[error("{0}")]
    Conflict(String),
    /// With the wait that would help, if that is known.
    #[error("{0}")]
    TooMany(String, Option<Duration>),
    #[error("{0:#}")]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Unauthenticated => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::TooMany(..) => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Internal(anyhow::Error::new(error).context("The database failed"))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Internal(error.into())
    }
}

impl From<toyon_forge::Error> for Error {
    fn from(error: toyon_forge::Error) -> Self {
        Self::Conflict(error.to_string())
    }
}

impl From<jsonc::Invalid> for Error {
    fn from(error: jsonc::Invalid) -> Self {
        Self::Invalid(format!("{error}. Fix that and try again."))
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        if let Self::Internal(error) = &self {
            tracing::error!("{error:#}");
        }
        let retry =
            if let Self::TooMany(_, Some(wait)) = &self { Some([(RETRY_AFTER, wait.as_secs() + 1)]) } else { None };
        (self.status(), retry, Json(Problem { error: self.to_string() })).into_response()
    }
}
