use anyhow::Result;
use toyon_proto::api::{ChatUsage, Usage, UserUsage};

use crate::client::Client;
use crate::output::{Output, table};

pub async fn show(client: &Client, output: Output, chat: Option<String>) -> Result<()> {
    let titles = |first| [first, "INPUT", "CACHED", "OUTPUT", "COST"];
    match chat {
        Some(chat) => output.report(&client.get(&["chats", &chat, "usage"]).await?, |usage: &ChatUsage| {
            let turns = usage.turns.iter().map(|turn| row(turn.turn.to_string(), &turn.usage));
            table(titles("TURN"), turns.chain([row("all".into(), &usage.total)]))
        }),
        None => output.report(&client.get(&["usage"]).await?, |users: &Vec<UserUsage>| {
            table(titles("USER"), users.iter().map(|user| row(user.name.clone(), &user.total)))
        }),
    }
}

fn row(name: String, usage: &Usage) -> [String; 5] {
    let about = if usage.estimated { "about " } else { "" };
    let parts = [
        usage.usd.map(|dollars| format!("{about}${dollars:.4}")),
        (usage.plan_tokens > 0).then(|| format!("{} tokens on a plan", usage.plan_tokens)),
        (usage.unpriced_tokens > 0).then(|| format!("{} tokens at an unknown price", usage.unpriced_tokens)),
    ];
    let [input, cached, output] =
        [usage.input_tokens + usage.cache_write_tokens, usage.cache_read_tokens, usage.output_tokens]
            .map(|count| count.to_string());
    [name, input, cached, output, parts.into_iter().flatten().collect::<Vec<_>>().join(", ")]
}
