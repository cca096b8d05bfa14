//! Toyon as its users meet it: the real binary, real containers, real git and a real browser.
//! Run through `scripts/with-components`, as `make test` does.

#[macro_use]
mod harness;

#[path = "../support/hosted.rs"]
mod hosted;

mod access;
mod accounts;
mod agents;
mod bad_input;
mod branches;
mod checkpoints;
mod checks;
mod code;
mod conversation;
mod copies;
mod frameworks;
mod hooks;
mod journey;
mod landing;
mod limits;
mod memory;
mod network;
mod operations;
mod own_files;
mod parts;
mod pauses;
mod people;
mod policy;
mod previews;
mod pulls;
mod queue;
mod reading;
mod real_agents;
mod runtimes;
mod server;
mod settings;
mod sign_in;
mod standby;
mod teamwork;
mod terminals;
mod triggers;
mod trust;
mod webkit;
