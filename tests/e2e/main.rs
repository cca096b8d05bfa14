//! Toyon as its users meet it: the real binary, real containers, real git and a real browser.
//! Run through `scripts/with-components`, as `make test` does.

#[macro_use]
mod harness;

mod access;
mod accounts;
mod agents;
mod bad_input;
mod checkpoints;
mod code;
mod conversation;
mod copies;
mod frameworks;
mod journey;
mod landing;
mod memory;
mod network;
mod own_files;
mod pauses;
mod previews;
mod reading;
mod real_agents;
mod runtimes;
mod server;
mod settings;
mod standby;
mod teamwork;
mod terminals;
mod webkit;
