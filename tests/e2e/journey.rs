//! The whole loop, in a browser.

use serde_json::{Value, json};

use crate::harness::browser::Chromium;
use crate::harness::{Chat, Helper, KEY, Repo, Runtime, Server, Setup, assert_contains};

const PUSH_PASSWORD: &str = "push-made-up-51c2";

#[test]
fn claude_on_bubblewrap() {
    claude_edits_a_vite_app_through_a_crash_and_lands_it(need!(Runtime::bubblewrap()));
}

#[test]
#[ignore = "slow"]
fn claude_on_docker() {
    claude_edits_a_vite_app_through_a_crash_and_lands_it(need!(Runtime::docker()));
}

fn claude_edits_a_vite_app_through_a_crash_and_lands_it(runtime: Runtime) {
    let chromium = need!(Chromium::find());
    let server = Setup::new(runtime).with_model().with_config("spares = 1").start();
    let checkout = Repo::from_fixture(server.dir.path().join("counter"), "vite-react");
    let remote = checkout.add_remote();
    let forge =
        Helper::start("git-server.mjs", &[server.dir.path().to_str().unwrap(), &format!("dev:{PUSH_PASSWORD}")]);
    checkout.git(&format!("remote set-url origin http://dev:{PUSH_PASSWORD}@{}/counter.git", forge.address()));
    checkout.write("notes.txt", "not committed");

    let opened = server.toyon(&[checkout.path(), "--json"]).json();
    chromium.run(&server, "journey.mjs", opened["url"].as_str().unwrap(), |_crash| {
        server.kill();
        server.start();
        String::new()
    });

    assert_eq!(remote.git("log -1 --format='%s by %an' main"), "Change the heading by Dev");
    assert_eq!(remote.tip(), checkout.tip());
    assert_contains(checkout.read("src/App.jsx"), "<h1>After</h1>");
    assert_eq!(checkout.git("status --porcelain"), "?? notes.txt");

    let chat = only_chat(&server);
    let count = |pattern: Value| chat.find(&pattern).len();
    assert_eq!(chat.reply(), (0..150).fold("Hello from the model".to_owned(), |text, n| format!("{text}{n} ")));
    assert_eq!(count(json!({ "type": "superseded" })), 1, "the crash cut one reply");
    assert_eq!(count(json!({ "type": "turn_ended", "outcome": "done" })), 2);
    assert_eq!(count(json!({ "type": "worker", "state": "ready" })), 1, "the worker outlived the server");
    assert_eq!(count(json!({ "type": "command", "command": "npm run build", "state": "passed" })), 1);
    assert!(count(json!({ "type": "progress" })) > 0);

    nothing_leaks_into(&chat);
    a_fork_remembers_the_conversation(&chat);
}

fn only_chat(server: &Server) -> Chat<'_> {
    Chat { server, id: server.toyon(&["chats", "--json"]).json()[0]["id"].as_str().unwrap().into() }
}

fn nothing_leaks_into(chat: &Chat) {
    let server = chat.server;
    let _other = server.chat("RUN: echo other-chat-marker | tee other.txt ~/other.txt /tmp/other.txt");
    chat.sh("echo own-chat-marker > own.txt");
    let token = server.token();
    let secrets = [KEY, PUSH_PASSWORD, token.rsplit('.').next().unwrap(), "other-chat-marker", "own-chat-marker"];
    let others = chat.sh(&format!(
        "git cat-file --batch-all-objects --batch | grep -a '[o]ther-chat-marker' || true
         find / \\( -path /proc -o -path /sys -o -path /usr \\) -prune -o \\( -name toyon.db -o -name other.txt \\) -print 2>/dev/null || true
         ls -d '{}' /root/.[a-z]*/ 2>/dev/null || true",
        server.dir.path().display()
    ));
    let found = chat.files_holding(&secrets) + &others;
    assert_eq!(found, "/workspace/own.txt", "the search finds the chat's own file, and nothing else");
}

fn a_fork_remembers_the_conversation(chat: &Chat) {
    let fork = chat.server.chat_from(chat.command("fork --turn 1"));
    assert_eq!(fork.send("SAY: said in the fork").ok(), "said in the fork");
    assert_contains(fork.sh("cat src/App.jsx"), "<h1>Before</h1>");
    let requests = chat.server.model_requests();
    let request = requests.lines().find(|body| body.contains("said in the fork") && body.contains("\"Bash\"")).unwrap();
    assert!(request.contains(r#""text":"Hello from the model""#) && !request.contains("s/Before/After/"));
}

#[test]
fn a_newcomer_sees_the_loop_on_a_phone_with_no_account() {
    let chromium = need!(Chromium::find());
    let server = need!(Server::plain());
    let link = crate::harness::eventually("the first start's link", || {
        server.output().split_whitespace().find(|word| word.contains("/#code=")).map(String::from)
    });
    chromium.run(&server, "newcomer.mjs", &link, |request| unreachable!("{request}"));
    assert_eq!(Repo(server.home().join("sample")).git("log -1 --format=%s"), "Name the shop");
}
