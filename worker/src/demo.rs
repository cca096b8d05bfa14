//! The `demo` agent. It uses no model: whatever it is told, it makes the next of a few edits to the sample app.

use std::path::Path;
use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ContentChunk, Diff, InitializeRequest, InitializeResponse, LoadSessionRequest,
    LoadSessionResponse, NewSessionRequest, NewSessionResponse, PromptRequest, PromptResponse, SessionNotification,
    SessionUpdate, StopReason, ToolCall, ToolCallStatus, ToolKind,
};
use agent_client_protocol::{Agent, Client, Error, Result, Stdio, on_receive_request};

const SESSION: &str = "demo";
const PAUSE_BETWEEN_WORDS: Duration = Duration::from_millis(20);

struct Step {
    says: &'static str,
    file: &'static str,
    old: &'static str,
    new: &'static str,
}

const SCRIPT: [Step; 3] = [
    Step {
        says: "give the page a better headline",
        file: "public/index.html",
        old: "<h1>Untitled plant shop</h1>",
        new: "<h1>Plants that are hard to kill</h1>",
    },
    Step {
        says: "swap the grey for toyon-berry red",
        file: "public/style.css",
        old: "--accent: #6b7280; /* undecided */",
        new: "--accent: #c2352b;",
    },
    Step {
        says: "add a third plant",
        file: "public/index.html",
        old: "<!-- room for one more -->",
        new: "<li><h2>Toyon</h2><p>Red berries all winter. Wants no water at all.</p><b>$24</b></li>",
    },
];

pub async fn run() -> Result<()> {
    Agent
        .v1()
        .on_receive_request(
            async |request: InitializeRequest, responder, _| {
                let capabilities = AgentCapabilities::new().load_session(true);
                responder.respond(InitializeResponse::new(request.protocol_version).agent_capabilities(capabilities))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |_: NewSessionRequest, responder, _| responder.respond(NewSessionResponse::new(SESSION)),
            on_receive_request!(),
        )
        .on_receive_request(
            async |_: LoadSessionRequest, responder, _| responder.respond(LoadSessionResponse::new()),
            on_receive_request!(),
        )
        .on_receive_request(
            async |_: PromptRequest, responder, client| {
                take_next_step(&client).await?;
                responder.respond(PromptResponse::new(StopReason::EndTurn))
            },
            on_receive_request!(),
        )
        .connect_to(Stdio::new())
        .await
}

async fn take_next_step(client: &ConnectionTo<Client>) -> Result<()> {
    let pending = SCRIPT.iter().find_map(|step| {
        std::fs::read_to_string(step.file).ok().filter(|text| text.contains(step.old)).map(|text| (step, text))
    });
    say(client, "I am the **scripted demo agent**: I follow a fixed script and do not read your message. ").await?;
    let Some((step, text)) = pending else {
        let done = "My script has three edits to Toyon's sample app, and none of them applies here, so I changed \
                    nothing. For real work, start a chat with another agent.";
        return say(client, done).await;
    };
    say(client, &format!("Next I will {}.", step.says)).await?;
    std::fs::write(step.file, text.replacen(step.old, step.new, 1)).map_err(Error::into_internal_error)?;
    let diff = Diff::new(Path::new(toyon_proto::layout::TREE).join(step.file), step.new).old_text(step.old.to_owned());
    let call = ToolCall::new(step.says, format!("Edit {}", step.file)).kind(ToolKind::Edit);
    send(client, SessionUpdate::ToolCall(call.status(ToolCallStatus::Completed).content(vec![diff.into()])))?;
    say(client, "The preview shows it now. Look over the changes and **Land** them, or send another message.").await
}

async fn say(client: &ConnectionTo<Client>, text: &str) -> Result<()> {
    for word in text.split_inclusive(' ') {
        send(client, SessionUpdate::AgentMessageChunk(ContentChunk::new(word.into())))?;
        tokio::time::sleep(PAUSE_BETWEEN_WORDS).await;
    }
    Ok(())
}

fn send(client: &ConnectionTo<Client>, update: SessionUpdate) -> Result<()> {
    client.send_notification(SessionNotification::new(SESSION, update))
}
