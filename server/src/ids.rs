use sha2::{Digest, Sha256};

/// Short, hard to misread, and valid in a host name.
pub fn new_id() -> String {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    rand::random::<[u8; 10]>().iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}

pub fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

pub fn digest(data: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(data))
}
