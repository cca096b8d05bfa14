//! The figures of `docs/performance.md`, each beside its baseline from the same run. Run it with `make bench`.
//! Arguments pick parts: `ready`, `claude`, `tenfold`, `proxy`, `relay`, `app`, `landing`, `team`, `operations`.

mod app;
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../../tests/e2e/harness/mod.rs"]
mod harness;
mod landing;
mod operations;
mod proxy;
mod ready;
mod relay;
mod team;

fn main() {
    let parts: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    if wants("ready") {
        ready::measure(wants("claude"), wants("tenfold"));
    }
    if wants("proxy") {
        proxy::measure();
    }
    if wants("relay") {
        relay::measure();
    }
    if wants("landing") {
        landing::measure();
    }
    if wants("team") {
        team::measure();
    }
    if wants("operations") {
        operations::measure();
    }
    if wants("app") {
        app::measure();
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn report(what: &str, figure: String, verdict: Option<(bool, &str)>) {
    let verdict = verdict.map(|(met, target)| format!("{} {target}", if met { "meets" } else { "MISSES" }));
    println!("{what:<52} {figure:<40} {}", verdict.unwrap_or_default());
}
