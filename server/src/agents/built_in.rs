use toyon_proto::event::Mode;
use toyon_proto::layout;

use super::{Agent, Package};
use crate::gateway::Provider;

pub fn all() -> Vec<Agent> {
    vec![claude(), demo()]
}

fn claude() -> Agent {
    Agent {
        id: "claude".into(),
        name: "Claude Code".into(),
        package: Some(Package {
            name: "@agentclientprotocol/claude-agent-acp",
            version: "0.117.1",
            script: "dist/index.js",
            oldest_node: 22,
        }),
        env: [
            // No telemetry, and no updates to an install that is read-only.
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC".into(), "1".into()),
            // A rootless engine's workers have uid 0, to which `bypassPermissions` is otherwise denied.
            ("IS_SANDBOX".into(), "1".into()),
        ]
        .into(),
        // Its own `auto` has a model review each action; here the container is the boundary.
        modes: [(Mode::Auto, "bypassPermissions".into()), (Mode::Ask, "default".into())].into(),
        // Otherwise it passes on a subagent's tool calls, but not its words.
        client_meta: r#"{"subagent-transcript": true}"#,
        conversation: vec![".claude/projects".into()],
        provider: Some(Provider::Anthropic),
        ..Agent::default()
    }
}

fn demo() -> Agent {
    Agent {
        id: "demo".into(),
        name: "Demo".into(),
        scripted: true,
        command: vec![format!("{}/bin/toyon", layout::TOOLS), "demo-agent".into()],
        modes: [(Mode::Auto, String::new())].into(),
        ..Agent::default()
    }
}
