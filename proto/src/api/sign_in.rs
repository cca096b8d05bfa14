//! The ways in, and the tokens that they end in. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::User;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SignedIn {
    #[serde(flatten)]
    pub user: User,
    pub token: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SignIn {
    /// What follows `#code=`, `#invite=` or `#pair=` in a link.
    pub code: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Link {
    pub url: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SignInWays {
    /// The name of the OpenID Connect provider, if there is one.
    pub provider: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Join {
    /// What follows `#invite=`.
    pub code: String,
    pub name: String,
    /// For the commits they land.
    pub email: Option<String>,
}

/// As the device that is signed in sees it. It lasts five minutes.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    pub id: String,
    /// For the new device to open. Given only as it is made, as is `qr`.
    pub url: Option<String>,
    /// An SVG image of `url`.
    pub qr: Option<String>,
    /// Why another device may not reach `url`.
    pub problem: Option<String>,
    /// Null until one has opened it.
    pub newcomer: Option<Newcomer>,
    pub expires_at: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Newcomer {
    /// What it calls itself, which proves nothing.
    pub device: String,
    pub address: String,
    /// Its screen shows the same.
    pub words: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ConfirmPairing {
    /// As the person saw them on both screens.
    pub words: String,
}

/// As the new device sees it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PairingClaim {
    pub words: String,
    /// For `/sign-in/pairing/wait`.
    pub attempt: String,
    /// For somebody who is signed in to open, if the new device began.
    pub url: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    pub attempt: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PairingOutcome {
    /// Null if nobody has confirmed it yet. Ask again.
    pub signed_in: Option<SignedIn>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PasskeyChallenge {
    pub attempt: String,
    /// WebAuthn's JSON form of the options to create or to request a credential.
    #[schema(value_type = Object)]
    pub options: Value,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PasskeyAnswer {
    pub attempt: String,
    /// The credential's `toJSON()`.
    #[schema(value_type = Object)]
    pub credential: Value,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Passkey {
    pub id: String,
    /// The device that made it.
    pub name: String,
    /// It works only at this name of the server.
    pub host: String,
    pub created_at: i64,
    pub used_at: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProviderVisit {
    /// Where the browser goes. The provider sends it back to `/sign-in/oidc`.
    pub url: String,
    /// To keep in that tab meanwhile.
    pub attempt: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProviderAnswer {
    pub attempt: String,
    /// These two are from the address that the browser came back to.
    pub code: String,
    pub state: String,
}

/// What an API token may do, of all that its user may.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Read, and use previews.
    Read,
    /// Also start, drive and land chats.
    Work,
    /// Also change settings and keys, and administer. It cannot make tokens, or let a device or a person in.
    Full,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    pub name: String,
    pub scope: Scope,
    /// An id or a name: the only project that it opens. Not with the scope `full`.
    pub project: Option<String>,
    /// 30 days by default, and at most 366.
    pub seconds: Option<u64>,
}

/// A device's sign-in, or an API token.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: String,
    pub name: String,
    /// Null for a device, whose `expires_at` moves on as it is used.
    pub scope: Option<Scope>,
    pub project: Option<String>,
    pub created_at: i64,
    /// To within a minute.
    pub used_at: Option<i64>,
    pub expires_at: i64,
    /// This request carries it.
    pub current: bool,
    /// Given only as it is made.
    pub token: Option<String>,
}
