use std::io::IsTerminal;

use anyhow::Result;
use toyon_proto::api::Overrides;
use tracing_subscriber::EnvFilter;

pub async fn run(overrides: Overrides) -> Result<()> {
    let filter = EnvFilter::try_from_env("TOYON_LOG").unwrap_or_else(|_| "error,toyon=info".into());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
    logger.with_ansi(std::io::stderr().is_terminal()).init();
    toyon_server::serve(&crate::client::local::home()?, overrides).await
}
