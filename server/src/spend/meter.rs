//! Reads the token counts out of a provider's reply as it streams past.

use serde_json::Value;

use crate::store::Tokens;

/// A longer line is passed over, and the estimate stands.
const MAX_LINE_BYTES: usize = 16 << 20;
pub const BYTES_PER_TOKEN: u64 = 4;
/// Far past any model's context, and far from overflowing a sum.
const MAX_COUNT: u64 = 1 << 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub model: String,
    pub tokens: Tokens,
    /// How many of the cache's writes.
    pub cached_for_an_hour: u64,
    pub is_priority: bool,
    /// If the provider says what it charged.
    pub dollars: Option<f64>,
    /// The provider has given its last counts. Until then they are partly guessed.
    pub is_final: bool,
}

pub struct Meter {
    reading: Reading,
    is_stream: bool,
    pending: Vec<u8>,
    output_bytes: u64,
}

impl Meter {
    pub fn new(estimate: Reading, is_stream: bool) -> Self {
        Self { reading: estimate, is_stream, pending: Vec::new(), output_bytes: 0 }
    }

    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    pub fn take(&mut self, chunk: &[u8]) {
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.pending.extend(piece.iter().take(MAX_LINE_BYTES.saturating_sub(self.pending.len())));
            if self.is_stream && piece.ends_with(b"\n") {
                self.finish();
            }
        }
    }

    /// Reads what is left, which for a reply that is not a stream is all of it.
    pub fn finish(&mut self) {
        let json = if self.is_stream { self.pending.strip_prefix(b"data:") } else { Some(&*self.pending) };
        if let Some(event) = json.and_then(|json| serde_json::from_slice::<Value>(json).ok()) {
            self.read(&event);
        }
        self.pending.clear();
    }

    fn read(&mut self, event: &Value) {
        let reading = &mut self.reading;
        self.output_bytes += text_bytes(&event["delta"]) + text_bytes(&event["choices"][0]["delta"]);
        if !reading.is_final {
            reading.tokens.output = reading.tokens.output.max(self.output_bytes.div_ceil(BYTES_PER_TOKEN));
        }
        let reply = event.get("message").or(event.get("response")).unwrap_or(event);
        let Some(usage) = reply.get("usage").filter(|usage| usage.is_object()) else { return };
        let count = |paths: &[&str]| {
            paths.iter().find_map(|path| usage.pointer(path)?.as_u64()).map(|count| count.min(MAX_COUNT))
        };
        let tokens = &mut reading.tokens;
        // OpenAI counts cached input as part of the input, and Anthropic apart from it.
        let read_within = count(&["/input_tokens_details/cached_tokens", "/prompt_tokens_details/cached_tokens"]);
        let written_within =
            count(&["/input_tokens_details/cache_write_tokens", "/prompt_tokens_details/cache_write_tokens"]);
        if let Some(input) = count(&["/input_tokens", "/prompt_tokens"]) {
            tokens.input = input.saturating_sub(read_within.unwrap_or(0) + written_within.unwrap_or(0));
        }
        tokens.cache_read = read_within.or(count(&["/cache_read_input_tokens"])).unwrap_or(tokens.cache_read);
        tokens.cache_write = written_within.or(count(&["/cache_creation_input_tokens"])).unwrap_or(tokens.cache_write);
        tokens.output = count(&["/output_tokens", "/completion_tokens"]).unwrap_or(tokens.output);
        reading.cached_for_an_hour =
            count(&["/cache_creation/ephemeral_1h_input_tokens"]).unwrap_or(reading.cached_for_an_hour);
        reading.is_priority |= usage["speed"] == "fast" || reply["service_tier"] == "priority";
        reading.dollars = usage["cost"].as_f64().filter(|dollars| (0.0..1e6).contains(dollars));
        reading.is_final = event["type"] != "message_start";
        if let Some(model) = reply["model"].as_str() {
            reading.model = toyon_proto::text::one_line(model, 100);
        }
    }
}

fn text_bytes(delta: &Value) -> u64 {
    match delta {
        Value::String(text) => text.len() as u64,
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| !["type", "role", "signature"].contains(&name.as_str()))
            .map(|(_, value)| text_bytes(value))
            .sum(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ANTHROPIC: &str = concat!(
        "event: message_start\r\n",
        r#"data: {"type":"message_start","message":{"model":"m","usage":{"input_tokens":7,"cache_read_input_tokens":90,"cache_creation_input_tokens":3,"output_tokens":1}}}"#,
        "\r\n\r\n",
        r#"data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"sixteen bytes é"}}"#,
        "\n\n",
        r#"data:{"type":"message_delta","delta":{},"usage":{"output_tokens":5}}"#,
    );
    const RESPONSES: &str = concat!(
        r#"data: {"type":"response.created","response":{"usage":null}}"#,
        "\n\n",
        r#"data: {"response":{"model":"m","usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":90,"cache_write_tokens":3},"output_tokens":5}}}"#,
        "\n\ndata: [DONE]\n\n"
    );
    const WHOLE: &str = "{\"model\": \"m\",\n\"usage\": {\"prompt_tokens\": 100, \"completion_tokens\": 5,\n\"prompt_tokens_details\": {\"cached_tokens\": 90, \"cache_write_tokens\": 3}}}";

    fn read(reply: &str, is_stream: bool, size: usize) -> Reading {
        let mut meter = Meter::new(
            Reading { tokens: Tokens { input: 999, ..Default::default() }, ..Default::default() },
            is_stream,
        );
        reply.as_bytes().chunks(size).for_each(|chunk| meter.take(chunk));
        meter.finish();
        meter.reading
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn counts_do_not_depend_on_how_a_reply_is_split(size in 1..400usize) {
            let tokens = Tokens { input: 7, cache_read: 90, cache_write: 3, output: 5 };
            for (reply, is_stream) in [(ANTHROPIC, true), (RESPONSES, true), (WHOLE, false)] {
                prop_assert_eq!(read(reply, is_stream, size), Reading { model: "m".into(), tokens, is_final: true, ..Default::default() });
            }
        }
    }

    #[test]
    fn a_cut_reply_is_charged_for_what_was_seen() {
        let cut = read(&ANTHROPIC[..ANTHROPIC.len() - 20], true, 50);
        assert_eq!((cut.tokens.total(), cut.is_final), (104, false));
        assert_eq!(read(&RESPONSES[..70], true, 50).tokens.input, 999);
    }
}
