//! Running a server: putting it somewhere, reaching it, and looking after it.

mod backup;
mod doctor;
mod fly;
mod front;
mod idle;
mod stand_in;
mod tailscale;
mod telemetry;
mod update;

use std::path::PathBuf;

use crate::harness::{Ran, Setup, clean_command};

/// A certificate for `toyon.localhost`, the names under it and `localhost`; its key; and the authority that signed it.
fn certificate(setup: &Setup, name: &str) -> [String; 3] {
    let script = r#"new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
        $new -subj /CN=authority -keyout "$0.ca.key" -out "$0.ca"
        $new -subj /CN=toyon -keyout "$0.key" -out "$0.crt" -CA "$0.ca" -CAkey "$0.ca.key" -addext basicConstraints=CA:false \
            -addext 'subjectAltName=DNS:toyon.localhost,DNS:*.toyon.localhost,DNS:localhost'"#;
    let stem: PathBuf = setup.dir.path().join(name);
    Ran::from(clean_command("sh").args(["-ec", script]).arg(&stem).output().unwrap()).ok();
    ["crt", "key", "ca"].map(|ending| stem.with_extension(ending).to_str().unwrap().into())
}
