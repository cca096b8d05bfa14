use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::paging::MOST_PAGES;
use super::{Api, Request, parse_url};
use crate::Result;

impl Api {
    /// Returns the answer's `data`. A failure comes with status 200.
    pub async fn graphql(&self, query: &str, variables: &Value) -> Result<Value> {
        let body = json!({ "query": query, "variables": variables });
        let (url, is_write) = (parse_url(&self.graphql_url)?, query.starts_with("mutation"));
        let request = Request { method: Method::POST, body: Some(&body), is_write, ..Request::get(url) };
        let reply = self.accept(self.exchange(request).await?)?;
        let answer: Value = self.parse(&reply.body)?;
        let Some(error) = answer.pointer("/errors/0") else { return Ok(answer["data"].clone()) };
        let status = match error["type"].as_str().unwrap_or_default() {
            kind if kind.starts_with("RATE_LIMIT") || reply.names_rate_limit() => return Err(self.throttled(&reply)),
            "FORBIDDEN" | "INSUFFICIENT_SCOPES" => StatusCode::FORBIDDEN,
            "NOT_FOUND" => StatusCode::NOT_FOUND,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Err(self.explain(status, &reply.message()))
    }

    /// The nodes of the connection at a JSON pointer. The query takes `$after`, and asks for `pageInfo`.
    pub async fn nodes<T: DeserializeOwned>(&self, query: &str, mut variables: Value, pointer: &str) -> Result<Vec<T>> {
        let mut nodes = Vec::new();
        for _ in 0..MOST_PAGES {
            let data = self.graphql(query, &variables).await?;
            let connection = data.pointer(pointer).ok_or_else(|| self.explain(StatusCode::NOT_FOUND, ""))?;
            nodes.extend(self.items(connection, "/nodes")?);
            if connection["pageInfo"]["hasNextPage"] != true {
                break;
            }
            variables["after"] = connection["pageInfo"]["endCursor"].clone();
        }
        Ok(nodes)
    }
}
