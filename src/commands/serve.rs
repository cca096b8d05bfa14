use std::io::{IsTerminal, Write};

use anyhow::Result;
use toyon_proto::api::Overrides;
use tracing_subscriber::EnvFilter;

pub async fn run(overrides: Overrides) -> Result<()> {
    let filter = EnvFilter::try_from_env("TOYON_LOG").unwrap_or_else(|_| "error,toyon=info".into());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(|| Masked);
    logger.with_ansi(std::io::stderr().is_terminal()).init();
    toyon_server::serve(&crate::client::local::home()?, overrides).await
}

/// Standard error, without the secrets that the server knows. Each line of the log comes in one write.
struct Masked;

impl Write for Masked {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        std::io::stderr().write_all(toyon_server::mask(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
