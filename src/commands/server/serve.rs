use std::io::{IsTerminal, Write};
use std::os::unix::process::CommandExt;

use anyhow::{Context, Result, bail};
use toyon_proto::api::Overrides;
use toyon_server::Next;
use tracing_subscriber::EnvFilter;

use crate::client::local;

pub async fn run(overrides: Overrides) -> Result<()> {
    let filter = EnvFilter::try_from_env("TOYON_LOG").unwrap_or_else(|_| "error,toyon=info".into());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(|| Masked);
    let show_link: fn(&str) = match std::env::var("TOYON_LOG_FORMAT").unwrap_or_default().as_str() {
        "" | "text" => {
            logger.with_ansi(std::io::stderr().is_terminal()).init();
            |link| println!("Sign in with this link, which works once:\n\n  {link}\n")
        }
        "json" => {
            logger.json().flatten_event(true).with_current_span(false).init();
            // Such a log is collected, and read by others.
            |_| ()
        }
        _ => bail!("TOYON_LOG_FORMAT must be text or json."),
    };
    if toyon_server::serve(&local::home()?, local::program().into(), overrides, show_link).await? == Next::RunAgain {
        let failure = std::process::Command::new(local::program()).args(std::env::args_os().skip(1)).exec();
        return Err(failure).with_context(|| format!("{} cannot be run", local::program().display()));
    }
    Ok(())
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
