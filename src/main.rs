//! The `toyon` command. Apart from `serve` and what runs inside containers, it is a client of the HTTP API.

mod arguments;
mod client;
mod commands;
mod output;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::arguments::{Arguments, Command};

fn main() -> ExitCode {
    // Workers are many and long-lived, and the parser's code would stay mapped in each.
    let result = match std::env::args_os().skip(1).eq(["worker"]) {
        #[cfg(target_os = "linux")]
        true => toyon_worker::main().map(|()| ExitCode::SUCCESS),
        _ => run(Arguments::parse()),
    };
    match result {
        Ok(code) => code,
        // Such as `toyon events ID | head`.
        Err(error) if error.downcast_ref::<std::io::Error>().is_some_and(output::is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("toyon: {}", output::as_text(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    // Only the server has work for more than one thread.
    let mut builder = match arguments.command {
        Some(Command::Serve(_)) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(commands::run(arguments));
    runtime.shutdown_background();
    result
}
