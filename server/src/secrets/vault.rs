use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};

const KEY_VARIABLE: &str = "TOYON_SECRET_KEY";

/// Its key is not in the database, so a copy of that alone gives nothing away.
pub struct Vault(RandomizedNonceKey, String);

impl Vault {
    /// With the key in the environment, or else the one in `file`, which it makes if need be.
    pub fn open(file: &Path) -> Result<Self> {
        let text = match std::env::var(KEY_VARIABLE).or_else(|_| std::fs::read_to_string(file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let key = hex::encode(rand::random::<[u8; 32]>());
                let mut draft = tempfile::NamedTempFile::new_in(file.parent().context("no folder")?)?;
                draft.write_all(key.as_bytes())?;
                draft.persist(file)?.sync_all()?;
                key
            }
            read => read.with_context(|| format!("Cannot read {}", file.display()))?,
        };
        let text = text.trim().trim_start_matches('\u{feff}');
        let key = hex::decode(text).ok().and_then(|key| RandomizedNonceKey::new(&AES_256_GCM, &key).ok());
        key.map(|key| Self(key, text.into()))
            .with_context(|| format!("{KEY_VARIABLE}, or else {}, must be 64 hex digits", file.display()))
    }

    /// As its file would hold it.
    pub fn key(&self) -> &str {
        &self.1
    }

    /// It opens only under the same `label`, so it cannot be passed off as somebody else's.
    pub fn seal(&self, label: &str, mut content: Vec<u8>) -> Vec<u8> {
        let nonce = self.0.seal_in_place_append_tag(Aad::from(label), &mut content).expect("far below the size limit");
        content.extend(nonce.as_ref());
        content
    }

    pub fn unseal(&self, label: &str, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let nonce = Nonce::try_assume_unique_for_key(&sealed.split_off(sealed.len().checked_sub(NONCE_LEN)?)).ok()?;
        let length = self.0.open_in_place(nonce, Aad::from(label), &mut sealed).ok()?.len();
        sealed.truncate(length);
        Some(sealed)
    }
}
