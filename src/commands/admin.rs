//! What an admin oversees.

use std::io::Write;
use std::time::UNIX_EPOCH;

use anyhow::{Result, ensure};
use reqwest::{Method, RequestBuilder};
use toyon_proto::api::{AuditEntry, Load, ManagedPolicy, Share, Spend, word};

use crate::arguments::Audit;
use crate::client::{self, Client};
use crate::output::{self, Output, table, time};

pub async fn audit(
    client: &Client,
    output: Output,
    Audit { words, kind, user, since, before, csv }: Audit,
) -> Result<()> {
    let now = UNIX_EPOCH.elapsed()?.as_secs();
    let request = client.request(Method::GET, &[if csv { "audit.csv" } else { "audit" }]);
    let request = request.query(&[("q", Some(words.join(" "))), ("kind", kind.as_ref().map(word)), ("user", user)]);
    let request =
        request.query(&[("since", since.map(|seconds| now.saturating_sub(seconds) * 1000)), ("before", before)]);
    if csv {
        return export(client, output, request).await;
    }
    let row = |AuditEntry { id, at, kind, by, address, chat, text }: &AuditEntry| {
        let place = chat.as_ref().or(address.as_ref()).cloned().unwrap_or_default();
        [
            id.to_string(),
            time(*at),
            word(kind),
            by.as_ref().map(|by| by.name.clone()).unwrap_or_default(),
            place,
            text.clone(),
        ]
    };
    output.report(&client.ask(request).await?, |entries: &Vec<AuditEntry>| {
        table(["ID", "TIME", "KIND", "USER", "WHERE", "WHAT"], entries.iter().map(row))
    })
}

pub async fn spend(client: &Client, output: Output, days: u16, csv: bool) -> Result<()> {
    let request = client.request(Method::GET, &[if csv { "spend.csv" } else { "spend" }]).query(&[("days", days)]);
    if csv {
        return export(client, output, request).await;
    }
    let row = |Spend { day, user, project, model, tokens, usd, .. }: &Spend| {
        [day.clone(), user.clone(), project.clone(), model.clone(), tokens.to_string(), format!("${usd:.2}")]
    };
    output.report(&client.ask(request).await?, |days: &Vec<Spend>| {
        table(["DAY", "USER", "PROJECT", "MODEL", "TOKENS", "COST"], days.iter().map(row))
    })
}

async fn export(client: &Client, output: Output, request: RequestBuilder) -> Result<()> {
    ensure!(!output.json, "Give --csv or --json, not both.");
    let (mut lines, mut stdout) =
        (client::lines(client.send(request).await?), std::io::BufWriter::new(std::io::stdout()));
    while let Some(line) = lines.next_line().await? {
        writeln!(stdout, "{}", output::as_text(&line))?;
    }
    Ok(stdout.flush()?)
}

pub async fn load(client: &Client, output: Output) -> Result<()> {
    let row = |Share { chat, title, owner, cpu, memory_mb, disk_mb, .. }: &Share| {
        let owner = owner.as_ref().map(|owner| owner.name.clone()).unwrap_or_default();
        [
            chat.clone().unwrap_or_default(),
            format!("{cpu:.2}"),
            format!("{memory_mb} MB"),
            format!("{disk_mb} MB"),
            owner,
            title.clone(),
        ]
    };
    output.report(&client.get(&["server", "load"]).await?, |Load { cores, cpu, memory, disk, shares }| {
        format!(
            "{cpu:.2} of {cores} cores, {} of {} MB of memory, and {} of {} MB of disk.\n\n{}",
            memory.used_mb,
            memory.total_mb,
            disk.used_mb,
            disk.total_mb,
            table(["ID", "CORES", "MEMORY", "DISK", "OWNER", "TITLE"], shares.iter().map(row))
        )
    })
}

pub async fn policy(client: &Client, output: Output) -> Result<()> {
    output.report(&client.get(&["policy"]).await?, |ManagedPolicy { managed, policy, problem }| match problem {
        Some(problem) => format!("All that the policy governs is off: {problem}."),
        None if *managed => format!("{:#}", serde_json::json!(policy)),
        None => "This machine has no managed policy.".into(),
    })
}
