//! Hosts that are no forge, or a broken one.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use toyon_forge::{Error, Forge, Forges};
use toyon_proto::api::{ForgeKind, Site};

use crate::project::{denied, error, ok, refused};

pub const ALL: &[(&str, fn())] = crate::tests![
    a_plain_host_is_no_forge,
    a_host_that_is_down_is_not_judged,
    a_gitea_that_needs_sign_in_is_known,
    the_token_stays_on_its_origin,
    a_renamed_repository_is_followed,
    a_spent_quota_stops_the_next_request,
    bad_answers_are_errors_without_the_token,
];

const TOKEN: &str = "made-up-token";

/// Gives these answers, one for each request. Each is a status, any headers, an empty line and a body.
struct Host {
    url: String,
    /// The head of each.
    requests: Receiver<String>,
}

impl Host {
    fn new(answers: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = channel();
        let answers: Vec<_> = answers.iter().map(|answer| answer.to_string()).collect();
        std::thread::spawn(move || {
            for (index, stream) in listener.incoming().enumerate() {
                let mut stream = BufReader::new(stream.unwrap());
                let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let request = lines.collect::<Vec<_>>().join("\n");
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                stream.read_exact(&mut vec![0; length.unwrap_or(0)]).unwrap();
                let _ = sender.send(request);
                // After the last, it hangs up.
                if let Some((head, body)) = answers.get(index).and_then(|answer| answer.split_once("\n\n")) {
                    let head = head.replace('\n', "\r\n");
                    let _ = write!(stream.get_mut(), "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}");
                }
            }
        });
        Self { url, requests }
    }

    fn remote(&self) -> String {
        self.url.replace("://", &format!("://dev:{TOKEN}@")) + "/team/app.git"
    }

    fn forge(&self) -> Box<dyn Forge> {
        let site = Site { kind: ForgeKind::Github, url: self.url.clone(), repository: "team/app".into() };
        Forges::default().connect(&site, Some(TOKEN))
    }

    fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}

fn a_plain_host_is_no_forge() {
    let host = Host::new(&["200 OK\n\n<html>", "401 Unauthorized\n\n", "302 Found\nlocation: /sign-in\n\n"]);
    assert_eq!(ok(Forges::default().detect(&host.remote(), None)), None);
    assert_eq!(host.requests().iter().filter(|request| !request.contains("authorization")).count(), 3);
    assert_eq!(ok(Forges::default().detect("/srv/team/app.git", None)), None);
}

fn a_host_that_is_down_is_not_judged() {
    for host in [Host::new(&[]), Host::new(&["502 Bad Gateway\n\n"; 3])] {
        let error = error(Forges::default().detect(&host.remote(), None));
        assert!(matches!(&error, Error::Unreachable(message) if message.contains(&host.url)), "{error}");
    }
}

fn a_gitea_that_needs_sign_in_is_known() {
    let host = Host::new(&["403 Forbidden\n\n{\"message\":\"Only signed in user is allowed to call APIs.\"}"]);
    assert_eq!(ok(Forges::default().detect(&host.remote(), None)).unwrap().kind, ForgeKind::Gitea);
}

fn the_token_stays_on_its_origin() {
    let other = Host::new(&[]);
    let page = format!("200 OK\nlink: <{}/x?page=2>; rel=\"next\"\n\n[{{\"number\":1,\"title\":\"\"}}]", other.url);
    let host = Host::new(&[&page, "200 OK\n\n[]", &format!("307 Moved\nlocation: {}/x\n\n", other.url)]);
    assert_eq!(ok(host.forge().open_pulls()).len(), 1);
    refused(host.forge().pull(1), "has moved");
    assert!(host.requests()[1].starts_with("GET /api/v3/repos/team/app/pulls?page=2 "));
    assert!(other.requests().is_empty());
}

fn a_renamed_repository_is_followed() {
    let moved = |status| format!("{status} Moved\nlocation: /new\n\n");
    let host = Host::new(&[&moved(301), "200 OK\n\n[]", &moved(307), "200 OK\n\n{}", &moved(302)]);
    ok(host.forge().open_pulls());
    ok(host.forge().set_body(1, "Text"));
    // To follow this one would turn the write into a read.
    refused(host.forge().set_body(1, "Text"), "has moved");
    let requests = host.requests();
    assert!(requests[1].starts_with("GET /new ") && requests[1].contains(TOKEN));
    assert!(requests[3].starts_with("PATCH /new ") && requests[3].contains(TOKEN));
}

fn a_spent_quota_stops_the_next_request() {
    let host = Host::new(&[&format!("200 OK\nx-ratelimit-remaining: 0\nx-ratelimit-reset: {}\n\n[]", u64::MAX)]);
    let forge = host.forge();
    ok(forge.open_pulls());
    assert!(matches!(error(forge.open_pulls()), Error::RateLimited(wait) if wait.as_secs() <= 3600));
    assert_eq!(host.requests().len(), 1);
}

fn bad_answers_are_errors_without_the_token() {
    let host = Host::new(&[&format!("401 Unauthorized\n\n{{\"message\":\"no such token: {TOKEN}\"}}")]);
    assert!(denied(host.forge().pull(1)).contains("no such token: [token]"));
    for (answer, part) in [
        (format!("200 OK\n\n{{\"number\":\"{TOKEN}\"}}"), "is not its API's"),
        (format!("200 OK\n\n{}", " ".repeat(9 << 20)), "over 8 MB"),
        ("503 Unavailable\n\n<html>".into(), "503"),
        ("301 Moved\nlocation: /again\n\n".into(), "in a circle"),
    ] {
        let error = error(Host::new(&[answer.as_str(); 6]).forge().pull(1));
        assert!(matches!(&error, Error::Unreachable(text) if text.contains(part) && !text.contains(TOKEN)), "{error}");
    }
}
