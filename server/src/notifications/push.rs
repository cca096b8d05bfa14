//! Web Push: the request of RFC 8030, encrypted as in RFC 8291 and signed as in RFC 8292.

use anyhow::{Result, anyhow};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use aws_lc_rs::{aead, agreement, hkdf};
use axum::http::Request;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde_json::json;
use toyon_proto::api::Notification;
use url::Url;

use crate::app::App;
use crate::memo::Memo;
use crate::store::{Subscription, now};

const RECORD_BYTES: u32 = 4096;
const HOUR: i64 = 3600;

pub struct Pusher {
    key: EcdsaKeyPair,
    /// Apple asks that one be renewed no more than hourly.
    tokens: Memo<String>,
}

impl Pusher {
    pub async fn of(app: &App) -> Result<&Self> {
        let load = async || {
            let stored = app.store.push_key(EcdsaKeyPair::generate(&ES256)?.to_pkcs8v1()?.as_ref()).await?;
            Ok(Self { key: EcdsaKeyPair::from_pkcs8(&ES256, &stored)?, tokens: Memo::default() })
        };
        app.pusher.get_or_try_init(load).await
    }

    pub fn public_key(&self) -> String {
        BASE64.encode(self.key.public_key())
    }

    pub fn request(&self, device: &Subscription, notification: &Notification) -> Result<Request<Vec<u8>>> {
        let request = Request::post(&device.endpoint)
            .header("authorization", format!("vapid t={}, k={}", self.token(device)?, self.public_key()))
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", 24 * HOUR)
            .header("urgency", "high")
            // A device that is off gets only each chat's latest.
            .header("topic", BASE64.encode(notification.chat.as_deref().unwrap_or("test")));
        Ok(request.body(encrypt(device, &serde_json::to_vec(notification)?)?)?)
    }

    fn token(&self, device: &Subscription) -> Result<String> {
        let audience = Url::parse(&device.endpoint)?.origin().ascii_serialization();
        let expiry = (now() / 1000 / (2 * HOUR) + 6) * 2 * HOUR;
        let claims = json!({ "aud": audience, "exp": expiry, "sub": format!("https://{}", device.host) }).to_string();
        if let Some(token) = self.tokens.get(&claims) {
            return Ok(token);
        }
        let signed = format!("{}.{}", BASE64.encode(r#"{"typ":"JWT","alg":"ES256"}"#), BASE64.encode(&claims));
        let signature = self.key.sign(&aws_lc_rs::rand::SystemRandom::new(), signed.as_bytes())?;
        let token = format!("{signed}.{}", BASE64.encode(signature));
        self.tokens.set(&claims, token.clone());
        Ok(token)
    }
}

/// One record, after a header of the salt, the record size and a key that is used once.
pub fn encrypt(device: &Subscription, message: &[u8]) -> Result<Vec<u8>> {
    let own = agreement::PrivateKey::generate(&agreement::ECDH_P256)?;
    let own_public = own.compute_public_key()?;
    let theirs = agreement::UnparsedPublicKey::new(&agreement::ECDH_P256, &device.public_key);
    let shared = agreement::agree(&own, theirs, anyhow!("not a P-256 key"), |secret| Ok(secret.to_vec()))?;
    let input = derive(&device.auth_secret, &shared, &[b"WebPush: info\0", &device.public_key, own_public.as_ref()])?;
    let salt: [u8; 16] = rand::random();
    let key = derive(&salt, &input, &[b"Content-Encoding: aes128gcm\0"])?;
    let nonce = derive(&salt, &input, &[b"Content-Encoding: nonce\0"])?;

    // The last record ends in a 2.
    let mut record = [message, &[2]].concat();
    let key = aead::LessSafeKey::new(aead::UnboundKey::new(&aead::AES_128_GCM, &key[..16])?);
    key.seal_in_place_append_tag(
        aead::Nonce::try_assume_unique_for_key(&nonce[..12])?,
        aead::Aad::empty(),
        &mut record,
    )?;
    let own_public = own_public.as_ref();
    Ok([&salt[..], &RECORD_BYTES.to_be_bytes(), &[own_public.len() as u8], own_public, &record].concat())
}

/// A shorter key is the start of this one.
fn derive(salt: &[u8], secret: &[u8], info: &[&[u8]]) -> Result<[u8; 32]> {
    let mut key = [0; 32];
    hkdf::Salt::new(hkdf::HKDF_SHA256, salt).extract(secret).expand(info, hkdf::HKDF_SHA256)?.fill(&mut key)?;
    Ok(key)
}
