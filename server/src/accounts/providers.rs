//! What Toyon knows of each model provider.

use toyon_proto::api::PlanSignIn;

pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    /// Holds the owner's key in the server's environment, and a placeholder in an agent's.
    pub key_variable: &'static str,
    /// Absent if the gateway cannot stand in, and the agent has to be given the key.
    pub gateway: Option<Gateway>,
    pub plan: Option<Plan>,
}

pub struct Gateway {
    pub api: Api,
    pub url_variable: &'static str,
    pub usual_url: &'static str,
    /// The agent's base URL, as a path on the gateway.
    pub prefix: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Anthropic,
    OpenAi,
}

impl Api {
    /// Inference only: a key can also manage files, batches and other keys.
    pub fn paths(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["/v1/messages", "/v1/messages/count_tokens"],
            Self::OpenAi => &["/responses", "/responses/compact", "/chat/completions", "/messages"],
        }
    }
}

/// A plan's tokens belong to the OAuth client of the provider's own agent.
pub struct Plan {
    pub sign_in: PlanSignIn,
    pub client_id: &'static str,
    pub issuer: &'static str,
    pub token_path: &'static str,
    /// If it is not where a key's requests go.
    pub url: Option<&'static str>,
}

const fn compatible(
    id: &'static str,
    name: &'static str,
    variables: [&'static str; 2],
    usual_url: &'static str,
    prefix: &'static str,
) -> Provider {
    let gateway = Gateway { api: Api::OpenAi, url_variable: variables[1], usual_url, prefix };
    Provider { id, name, key_variable: variables[0], gateway: Some(gateway), plan: None }
}

pub static ALL: [Provider; 7] = [
    Provider {
        id: "anthropic",
        name: "Anthropic",
        key_variable: "ANTHROPIC_API_KEY",
        gateway: Some(Gateway {
            api: Api::Anthropic,
            url_variable: "ANTHROPIC_BASE_URL",
            usual_url: "https://api.anthropic.com",
            prefix: "/anthropic",
        }),
        plan: Some(Plan {
            sign_in: PlanSignIn::Token,
            client_id: "9d1c250a-e61b-44d9-88ed-5944d1962f5e",
            issuer: "https://platform.claude.com",
            token_path: "/v1/oauth/token",
            url: None,
        }),
    },
    Provider {
        plan: Some(Plan {
            sign_in: PlanSignIn::DeviceCode,
            client_id: "app_EMoamEEZ73f0CkXaXp7hrann",
            issuer: "https://auth.openai.com",
            token_path: "/oauth/token",
            url: Some("https://chatgpt.com/backend-api/codex"),
        }),
        ..compatible(
            "openai",
            "OpenAI",
            ["OPENAI_API_KEY", "OPENAI_BASE_URL"],
            "https://api.openai.com/v1",
            "/openai/v1",
        )
    },
    compatible(
        "openrouter",
        "OpenRouter",
        ["OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"],
        "https://openrouter.ai/api/v1",
        "/openrouter",
    ),
    compatible(
        "deepseek",
        "DeepSeek",
        ["DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL"],
        "https://api.deepseek.com",
        "/deepseek",
    ),
    compatible(
        "opencode",
        "OpenCode Zen",
        ["OPENCODE_API_KEY", "OPENCODE_BASE_URL"],
        "https://opencode.ai/zen/v1",
        "/opencode",
    ),
    Provider { id: "google", name: "Google", key_variable: "GEMINI_API_KEY", gateway: None, plan: None },
    Provider { id: "cursor", name: "Cursor", key_variable: "CURSOR_API_KEY", gateway: None, plan: None },
];

pub fn find(id: &str) -> Option<&'static Provider> {
    ALL.iter().find(|provider| provider.id == id)
}
