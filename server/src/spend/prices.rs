use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Reading;
use crate::config::Config;
use crate::store::Pricing;

/// In dollars a million tokens, which is millionths of a dollar a token.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    input: f64,
    output: f64,
    /// As `input`, if absent.
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    /// Past this many tokens of input, input and output cost so many times more.
    long: Option<(u64, f64, f64)>,
}

/// For a budget's sake, a model whose price is not known counts as one of the dearest.
const UNKNOWN: Price = Price { input: 10.0, output: 50.0, cache_read: Some(1.0), cache_write: Some(12.5), long: None };
const PRIORITY_FACTOR: f64 = 2.0;

static LISTED: LazyLock<HashMap<String, Price>> =
    LazyLock::new(|| toml::from_str(include_str!("prices.toml")).expect("valid"));

fn find(config: &Config, model: &str) -> Option<Price> {
    static DATED: LazyLock<regex_lite::Regex> =
        LazyLock::new(|| regex_lite::Regex::new(r"-\d{4}-?\d\d-?\d\d$").expect("valid"));
    let undated = DATED.replace(model.rsplit('/').next().unwrap_or(model), "");
    [&config.prices, &LISTED].into_iter().find_map(|prices| prices.get(model).or(prices.get(&*undated))).copied()
}

/// In millionths of a dollar.
pub fn of(config: &Config, reading: &Reading) -> (Pricing, u64) {
    if let Some(dollars) = reading.dollars {
        return (Pricing::Known, (dollars * 1e6).round() as u64);
    }
    let (found, tokens) = (find(config, &reading.model), reading.tokens);
    let price = found.unwrap_or(UNKNOWN);
    let is_long = |long: &(u64, f64, f64)| tokens.total() - tokens.output > long.0;
    let (_, input_factor, output_factor) = price.long.filter(is_long).unwrap_or((0, 1.0, 1.0));
    let for_an_hour = reading.cached_for_an_hour.min(tokens.cache_write);
    let input = tokens.input as f64 * price.input
        + tokens.cache_read as f64 * price.cache_read.unwrap_or(price.input)
        + (tokens.cache_write - for_an_hour) as f64 * price.cache_write.unwrap_or(price.input)
        + for_an_hour as f64 * price.input * 2.0;
    let micros = input * input_factor + tokens.output as f64 * price.output * output_factor;
    let micros = micros * if reading.is_priority { PRIORITY_FACTOR } else { 1.0 };
    (if found.is_some() { Pricing::Known } else { Pricing::Unknown }, micros.round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Tokens;

    #[test]
    fn cached_and_long_input_have_prices_of_their_own() {
        let micros = |model: &str, input, cache_read, cache_write| {
            let tokens = Tokens { input, cache_read, cache_write, output: 10 };
            of(
                &Config::default(),
                &Reading { model: model.into(), tokens, cached_for_an_hour: 4, ..Default::default() },
            )
            .1
        };
        assert_eq!(micros("anthropic/claude-haiku-4-5-20251001", 100, 1000, 8), 100 + 100 + 5 + 8 + 50);
        assert_eq!(micros("gpt-5.4", 300_000, 0, 0), 1_500_000 + 225);
        assert_eq!(micros("gpt-5.4-unheard-of", 1, 0, 0), 510);
    }
}
