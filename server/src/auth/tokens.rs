//! Signed tokens. Each names a row of `tokens`, and deleting the row revokes all that name it.

use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

/// What a token opens.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    Api,
    /// In a URL: exchanged for the cookie of one preview.
    PreviewTicket(&'a str),
    PreviewCookie(&'a str),
}

impl Audience<'_> {
    fn name(self) -> String {
        match self {
            Self::Api => "api".into(),
            Self::PreviewTicket(chat) => format!("ticket:{chat}"),
            Self::PreviewCookie(chat) => format!("preview:{chat}"),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Claims {
    jti: String,
    aud: String,
    exp: u64,
}

pub struct Tokens {
    encoding: EncodingKey,
    decoding: DecodingKey,
}

impl Tokens {
    pub fn new(key: &[u8]) -> anyhow::Result<Self> {
        Ok(Self { encoding: EncodingKey::from_secret(key)?, decoding: DecodingKey::from_secret(key)? })
    }

    pub fn sign(&self, id: &str, audience: Audience, lifetime: Duration) -> String {
        let exp = jsonwebtoken::get_current_timestamp() + lifetime.as_secs();
        let claims = Claims { jti: id.into(), aud: audience.name(), exp };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.encoding).expect("HMAC cannot fail")
    }

    /// The token's id, if it is genuine, unexpired and meant for `audience`.
    pub fn verify(&self, jwt: &str, audience: Audience) -> Option<String> {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_audience(&[audience.name()]);
        validation.leeway = 0;
        jsonwebtoken::decode::<Claims>(jwt, &self.decoding, &validation).ok().map(|token| token.claims.jti)
    }
}
