use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};
use toyon_proto::api::{Spend, Usage};
use toyon_proto::event::Budget;

use super::{Result, Store};

#[derive(Clone, Copy, Debug, Default, PartialEq, FromRow)]
pub struct Tokens {
    /// Not counting the two kinds of cached input.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

impl Tokens {
    pub fn total(&self) -> u64 {
        self.input + self.cache_read + self.cache_write + self.output
    }
}

#[derive(Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum Pricing {
    Known,
    Unknown,
    Plan,
}

/// A model request, as it is charged.
#[derive(Clone)]
pub struct Request {
    pub id: i64,
    pub chat: String,
    pub user: String,
    pub turn: u32,
    pub at: i64,
    pub provider: &'static str,
    pub model: String,
    pub tokens: Tokens,
    pub pricing: Pricing,
    pub micros: u64,
    pub estimated: bool,
}

#[derive(FromRow)]
struct Sums {
    turn: u32,
    requests: u64,
    #[sqlx(flatten)]
    tokens: Tokens,
    cost: Option<u64>,
    plan_tokens: u64,
    unpriced_tokens: u64,
    estimated: bool,
}

impl From<Sums> for Usage {
    fn from(Sums { requests, tokens, cost, plan_tokens, unpriced_tokens, estimated, .. }: Sums) -> Self {
        Self {
            input_tokens: tokens.input,
            cache_read_tokens: tokens.cache_read,
            cache_write_tokens: tokens.cache_write,
            output_tokens: tokens.output,
            usd: cost.map(|micros| micros as f64 / 1e6),
            requests,
            plan_tokens,
            unpriced_tokens,
            estimated,
        }
    }
}

macro_rules! select_sums {
    ($rest:literal) => {
        query_as::<_, Sums>(concat!(
            "SELECT coalesce(turn, 0) AS turn, count(*) AS requests, coalesce(max(estimated), 0) AS estimated,
               coalesce(sum(input), 0) AS input, coalesce(sum(output), 0) AS output,
               coalesce(sum(cache_read), 0) AS cache_read, coalesce(sum(cache_write), 0) AS cache_write,
               sum(micros) FILTER (WHERE pricing = 'known') AS cost,
               coalesce(sum(tokens) FILTER (WHERE pricing = 'plan'), 0) AS plan_tokens,
               coalesce(sum(tokens) FILTER (WHERE pricing = 'unknown'), 0) AS unpriced_tokens
             FROM (SELECT *, input + cache_read + cache_write + output AS tokens FROM usage) WHERE ",
            $rest
        ))
    };
}

impl Store {
    pub async fn put_request(&self, request: &Request) -> Result<()> {
        let Request { id, chat, user, turn, at, provider, model, tokens, pricing, micros, estimated } = request;
        let insert = query("INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
        let insert = insert.bind(id).bind(chat).bind(user).bind(turn).bind(at).bind(provider).bind(model);
        let counts = [tokens.input, tokens.cache_read, tokens.cache_write, tokens.output];
        let insert = counts.into_iter().fold(insert, |insert, count| insert.bind(count as i64));
        insert.bind(pricing).bind(*micros as i64).bind(estimated).execute(&self.writer).await.map(drop)
    }

    pub async fn remove_request(&self, id: i64) -> Result<()> {
        query("DELETE FROM usage WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }

    pub async fn chat_usage(&self, chat: &str) -> Result<Usage> {
        Ok(select_sums!("chat_id = ?").bind(chat).fetch_one(&self.readers).await?.into())
    }

    pub async fn turn_usage(&self, chat: &str) -> Result<Vec<(u32, Usage)>> {
        let turns = select_sums!("chat_id = ? GROUP BY turn ORDER BY turn").bind(chat).fetch_all(&self.readers).await?;
        Ok(turns.into_iter().map(|sums| (sums.turn, sums.into())).collect())
    }

    pub async fn user_usage(&self, user: &str, since: i64) -> Result<Usage> {
        Ok(select_sums!("user_id = ? AND at >= ?").bind(user).bind(since).fetch_one(&self.readers).await?.into())
    }

    /// The tokens and the money that count against the budget of a chat, or of a user since a time.
    pub async fn spent(&self, chat_or_user: &str, since: Option<i64>) -> Result<(u64, u64)> {
        let select = query_as(
            "SELECT coalesce(sum(input + cache_read + cache_write + output), 0), coalesce(sum(micros), 0) FROM usage
             WHERE (?2 IS NULL AND chat_id = ?1) OR (user_id = ?1 AND at >= ?2)",
        );
        select.bind(chat_or_user).bind(since).fetch_one(&self.readers).await
    }

    pub async fn spend_by_day(&self, since: i64) -> Result<Vec<Spend>> {
        let select = query_as(
            "SELECT date(day * 86400, 'unixepoch'), u.name, p.name, model, sum(requests), sum(tokens), total(cost) / 1e6
             FROM (
               SELECT at / 86400000 AS day, chat_id, user_id, model, count(*) AS requests,
                 sum(input + cache_read + cache_write + output) AS tokens, sum(micros) FILTER (WHERE pricing = 'known') AS cost
               FROM usage INDEXED BY usage_by_time WHERE at >= ? GROUP BY 1, 2, 3, 4
             ) JOIN users u ON u.id = user_id JOIN chats c ON c.id = chat_id JOIN projects p ON p.id = c.project_id
             GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4",
        );
        let describe = |(day, user, project, model, requests, tokens, usd)| Spend {
            day,
            user,
            project,
            model,
            requests,
            tokens,
            usd,
        };
        Ok(select.bind(since).fetch_all(&self.readers).await?.into_iter().map(describe).collect())
    }

    pub async fn user_budget(&self, user: &str) -> Result<Option<Budget>> {
        let select = query_scalar::<_, Option<Json<Budget>>>("SELECT budget FROM users WHERE id = ?").bind(user);
        Ok(select.fetch_one(&self.readers).await?.map(|budget| budget.0))
    }

    pub async fn set_user_budget(&self, user: &str, budget: Budget) -> Result<()> {
        query("UPDATE users SET budget = ? WHERE id = ?")
            .bind(Json(budget))
            .bind(user)
            .execute(&self.writer)
            .await
            .map(drop)
    }
}
