//! A certificate that the server serves itself. It is read again when its files are renewed.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::config::Tls;

pub struct Certificate {
    files: Tls,
    latest: Mutex<(Changed, TlsAcceptor)>,
}

type Changed = [Option<SystemTime>; 2];

impl Certificate {
    pub fn open(files: &Tls) -> Result<Self> {
        Ok(Self { latest: Mutex::new((changed(files), read(files)?)), files: files.clone() })
    }

    pub fn acceptor(&self) -> TlsAcceptor {
        let now = changed(&self.files);
        let (seen, acceptor) = &mut *self.latest.lock().expect("never poisoned");
        if std::mem::replace(seen, now) != now {
            match read(&self.files) {
                Ok(renewed) => *acceptor = renewed,
                // A renewal writes one file, then the other.
                Err(error) => tracing::warn!("the earlier certificate stays in use: {error:#}"),
            }
        }
        acceptor.clone()
    }
}

fn changed(Tls { certificate, key }: &Tls) -> Changed {
    [certificate, key].map(|file| file.metadata().and_then(|about| about.modified()).ok())
}

fn read(Tls { certificate, key }: &Tls) -> Result<TlsAcceptor> {
    let pem = |file| {
        let text = std::fs::read_to_string(file)?;
        anyhow::Ok(text.trim_start_matches('\u{feff}').as_bytes().to_vec())
    };
    let chain = pem(certificate).and_then(|pem| Ok(CertificateDer::pem_slice_iter(&pem).collect::<Result<_, _>>()?));
    let chain = chain.with_context(|| format!("{} must be a certificate chain in PEM", certificate.display()))?;
    let secret = pem(key).and_then(|pem| Ok(PrivateKeyDer::from_pem_slice(&pem)?));
    let secret = secret.with_context(|| format!("{} must be a key in PEM, with no passphrase", key.display()))?;
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions()?.with_no_client_auth().with_single_cert(chain, secret);
    let mismatch = || format!("{} must be the certificate for the key {}", certificate.display(), key.display());
    Ok(Arc::new(config.with_context(mismatch)?).into())
}
