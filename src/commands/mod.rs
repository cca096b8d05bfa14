mod admin;
mod agents;
mod chat;
mod credentials;
mod events;
mod exec;
mod fly;
mod land;
mod manual;
mod open;
mod project;
mod send;
mod server;
mod sharing;
mod sign_in;
mod team;
mod tokens;
mod triggers;
mod usage;
mod user;

use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::arguments::{Arguments, Command, DeployCommand};
use crate::client::Client;
use crate::output::Output;

pub async fn run(Arguments { location, json, command }: Arguments) -> Result<ExitCode> {
    let output = Output { json };
    let Some(command) = command else {
        return open::project(output, location).await.map(|()| ExitCode::SUCCESS);
    };
    ensure!(location.is_none(), "Give either a project to open or a command, not both. See `toyon --help`.");
    match command {
        Command::Exec { id, command } => return exec::run(&Client::find()?, &id, command).await,
        Command::Doctor { chat } => return server::doctor::doctor(output, chat).await,
        Command::Demo => open::demo(output).await,
        Command::Send(arguments) => send::run(&Client::find()?, output, arguments).await,
        Command::Chats => chat::list(&Client::find()?, output).await,
        Command::Chat(command) => chat::run(&Client::find()?, output, command).await,
        Command::Events { id, after, follow } => events::print(&Client::find()?, output, &id, after, follow).await,
        Command::Land { id, message, yes } => land::run(&Client::find()?, output, &id, message, yes).await,
        Command::Queue { project } => land::queue(&Client::find()?, output, project).await,
        Command::Pr(command) => land::pull(&Client::find()?, output, command).await,
        Command::Credentials { command } => credentials::run(&Client::find()?, output, command).await,
        Command::Project(command) => project::run(&Client::find()?, output, command).await,
        Command::Compare { project, agents, text } => {
            send::compare(&Client::find()?, output, project, agents, text).await
        }
        Command::Agents { command } => agents::run(&Client::find()?, output, command).await,
        Command::Usage { chat } => usage::show(&Client::find()?, output, chat).await,
        Command::User(command) => user::run(&Client::find()?, output, command).await,
        Command::Triggers { command } => triggers::run(&Client::find()?, output, command).await,
        Command::Login { url } => sign_in::login(output, &url).await,
        Command::Logout => sign_in::logout(output).await,
        Command::Pair => sign_in::pair(&Client::find()?, output).await,
        Command::Tokens { command } => tokens::run(&Client::find()?, output, command).await,
        Command::Audit(search) => admin::audit(&Client::find()?, output, search).await,
        Command::Load => admin::load(&Client::find()?, output).await,
        Command::Spend { days, csv } => admin::spend(&Client::find()?, output, days, csv).await,
        Command::Policy => admin::policy(&Client::find()?, output).await,
        Command::Start(flags) => server::start(output, flags.into()).await,
        Command::Stop => server::stop(output).await,
        Command::Restart(flags) => server::restart(output, flags.into()).await,
        Command::Logs { follow } => server::logs(follow),
        Command::Service(command) => server::service(output, command).await,
        Command::Remote(remote) => server::remote::run(output, remote).await,
        Command::Deploy(DeployCommand::Fly(command)) => fly::run(output, command).await,
        Command::Config => server::doctor::config(output).await,
        Command::Backup(backup) => server::backup::run(output, backup).await,
        Command::Update { check } => server::update::run(output, check).await,
        Command::Uninstall { yes } => server::uninstall::run(output, yes).await,
        Command::Completions { shell } => manual::completions(shell),
        Command::Manual { folder } => manual::pages(&folder),
        #[cfg(target_os = "linux")]
        Command::Serve(flags) => server::serve::run(flags.into()).await,

        #[cfg(target_os = "linux")]
        Command::DemoAgent => Ok(toyon_worker::demo::run().await?),
        #[cfg(target_os = "linux")]
        Command::LfsFilter => toyon_worker::lfs::filter(),
        #[cfg(not(target_os = "linux"))]
        _ => anyhow::bail!("That takes Linux. Here, `toyon start` runs the server in a container."),
    }
    .map(|()| ExitCode::SUCCESS)
}
