//! Opens the chat's conversation, or starts it.

use std::path::{Path, PathBuf};

use agent_client_protocol::Agent;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, ClientCapabilities, ElicitationCapabilities, ElicitationFormCapabilities, InitializeRequest,
    LoadSessionRequest, McpServer, McpServerHttp, Meta, NewSessionRequest, ResumeSessionRequest, SessionConfigOption,
    SessionId,
};
use toyon_proto::event::Event;
use toyon_proto::{layout, link};

use super::offers;
use crate::Worker;

fn session_file() -> PathBuf {
    Path::new(layout::HOME).join(layout::SESSION_FILE)
}

/// Agents forget unprompted sessions, so only a prompted one is worth remembering.
pub fn remember(id: &SessionId) -> std::io::Result<()> {
    std::fs::write(session_file(), id.0.as_bytes())
}

fn mcp_servers(can: &AgentCapabilities) -> Vec<McpServer> {
    let url = format!("http://127.0.0.1:{}{}", layout::MODELS_PORT, layout::MCP_PATH);
    Vec::from_iter(can.mcp_capabilities.http.then(|| McpServer::Http(McpServerHttp::new("toyon", url))))
}

pub async fn session(
    worker: &Worker,
    connection: &ConnectionTo<Agent>,
    wanted: &link::Agent,
) -> agent_client_protocol::Result<(SessionId, AgentCapabilities)> {
    let [meta, client_meta] = [&wanted.meta, &wanted.client_meta].map(|json| serde_json::from_str::<Meta>(json).ok());
    let forms = ElicitationCapabilities::new().form(ElicitationFormCapabilities::new());
    let client = ClientCapabilities::new().elicitation(forms).meta(client_meta);
    let initialize = InitializeRequest::new(ProtocolVersion::V1).client_capabilities(client);
    let can = connection.send_request(initialize).block_task().await?.agent_capabilities;
    if let Ok(id) = std::fs::read_to_string(session_file()) {
        let id = SessionId::new(id);
        if let Some(options) = resume(connection, &can, &id, meta.clone()).await {
            offers::note_options(&worker.transcript, &options);
            return Ok((id, can));
        }
        worker.journal.record(Event::notice(
            "The agent could not resume its conversation, so it starts a new one. The files are as they were.",
        ));
    }
    let opened = connection
        .send_request(NewSessionRequest::new(layout::TREE).mcp_servers(mcp_servers(&can)).meta(meta))
        .block_task()
        .await?;
    offers::note_options(&worker.transcript, &opened.config_options);
    Ok((opened.session_id, can))
}

/// Returns the session's options, or nothing if it cannot be resumed.
async fn resume(
    connection: &ConnectionTo<Agent>,
    can: &AgentCapabilities,
    id: &SessionId,
    meta: Option<Meta>,
) -> Option<Vec<SessionConfigOption>> {
    let options = if can.session_capabilities.resume.is_some() {
        let request = ResumeSessionRequest::new(id.clone(), layout::TREE).mcp_servers(mcp_servers(can)).meta(meta);
        connection.send_request(request).block_task().await.ok()?.config_options
    } else {
        // Loading replays the history, which the muted transcript drops.
        let request = can
            .load_session
            .then(|| LoadSessionRequest::new(id.clone(), layout::TREE).mcp_servers(mcp_servers(can)).meta(meta))?;
        connection.send_request(request).block_task().await.ok()?.config_options
    };
    Some(options.unwrap_or_default())
}
