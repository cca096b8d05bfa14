//! The server's life: starting, stopping when it is idle, and starting again as a new version.

mod activity;
pub mod routes;
mod serve;
mod updates;

pub use self::activity::Visits;
pub use self::serve::serve;

pub enum Stop {
    /// Turns carry on, and workers wait for the next server.
    KeepWorkers,
    WithWorkers,
    /// As `KeepWorkers`, and this process becomes that next server.
    Restart,
    /// As `WithWorkers`, unless work or a visit comes meanwhile.
    Idle,
}

/// What the process is to do once the server has stopped.
#[derive(PartialEq)]
pub enum Next {
    Exit,
    RunAgain,
}
