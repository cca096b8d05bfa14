use std::sync::Arc;

use anyhow::Result;
use tokio::sync::{OnceCell, mpsc};
use toyon_forge::Forges;

use crate::accounts::Accounts;
use crate::auth::Tokens;
use crate::auth::streams::Streams;
use crate::budget::Budget;
use crate::chats::marks;
use crate::chats::presence::Presence;
use crate::config::Config;
use crate::copies::Snapshots;
use crate::events::Log;
use crate::gateway::{Fence, HostNetwork, Models};
use crate::home::Home;
use crate::http::Certificate;
use crate::landing::Findings;
use crate::life::{Stop, Visits};
use crate::locks::Locks;
use crate::memo::Memo;
use crate::notifications::Pusher;
use crate::preview::Previews;
use crate::projects::Known;
use crate::reconciler::Reconciler;
use crate::runtime::{Runtime, Toolbox};
use crate::secrets::Vault;
use crate::sign_in::SignIns;
use crate::spend::Ledger;
use crate::store::Store;
use crate::telemetry::Telemetry;
use crate::workers::Workers;

pub type App = Arc<Parts>;

/// All that a running server has one of.
pub struct Parts {
    pub config: Config,
    pub home: Home,
    pub certificate: Option<Certificate>,
    pub telemetry: Arc<Telemetry>,
    pub visits: Visits,
    pub store: Store,
    pub log: Log,
    pub tokens: Tokens,
    pub streams: Streams,
    pub sign_ins: SignIns,
    pub owner_id: String,
    pub runtime: Box<dyn Runtime>,
    pub workers: Workers,
    pub reconciler: Reconciler,
    pub budget: Budget,
    pub snapshots: Snapshots,
    pub previews: Previews,
    pub known: Known,
    pub forges: Forges,
    pub findings: Memo<Arc<Findings>>,
    pub vault: Vault,
    pub accounts: Accounts,
    pub ledger: Ledger,
    pub models: Models,
    pub locks: Locks,
    pub marks: marks::Changes,
    pub presence: Presence,
    pub pusher: OnceCell<Pusher>,
    pub fence: OnceCell<Fence>,
    pub stop: mpsc::UnboundedSender<Stop>,
    // These ask other programs, so they wait until a worker needs them.
    pub toolbox: OnceCell<Toolbox>,
    pub network: OnceCell<HostNetwork>,
}

impl Parts {
    pub async fn toolbox(&self) -> Result<&Toolbox> {
        let assemble = async || {
            // Through /proc, which holds even when an upgrade has replaced the file.
            let toyon = format!("/proc/{}/exe", std::process::id());
            Toolbox::assemble(&self.home.toolboxes(), toyon.as_ref()).await
        };
        self.toolbox.get_or_try_init(assemble).await
    }

    pub async fn network(&self) -> Result<&HostNetwork> {
        self.network
            .get_or_try_init(async || HostNetwork::survey(&self.config.outbound, &self.home.network()).await)
            .await
    }
}
