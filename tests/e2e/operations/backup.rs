use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Chat, Repo, Runtime, Server, Setup, assert_contains, column};

#[test]
fn a_backup_restores_every_chat_and_its_unlanded_work_on_another_machine() {
    let runtime = need!(Runtime::bubblewrap());
    let old = Setup::new(runtime.clone()).start();
    old.project(&[("file", "first")]);
    let member = old.add_user("member", "member");
    old.toyon_reading("sk-made-up-kept-4471", &["agents", "login", "anthropic"]).ok();
    let (idle, archived) = (old.chat("RUN: echo idle > idle"), old.chat("RUN: echo archived > archived"));
    archived.command("archive").ok();
    let working = old.send("scripted", "RUN: echo working > working\nSAY: waiting\nHANG");
    working.wait_for(json!({ "text": "waiting" }));
    let started = old.post("/projects/blank", json!({ "description": "A shop", "name": "shop" })).1;
    let founded =
        old.chat_from(old.toyon(&["send", "--json", "--wait", "-a", "scripted", "-p", "shop", "RUN: echo new > new"]));
    idle.sh("echo by hand >> idle");

    let new = Setup::new(runtime);
    let file = new.dir.path().join("backup.tar.gz");
    let (path, restore) =
        (file.to_str().unwrap(), || new.toyon(&["backup", "restore", file.to_str().unwrap(), "--json"]));
    old.toyon(&["backup", path]).ok();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let (ids, logs) = ([&idle, &archived, &working, &founded].map(|chat| chat.id.clone()), idle.events());
    drop((idle, archived, working, founded));
    drop(old);

    let whole = std::fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&whole[..whole.len() - 4], &flipped, b"text"] {
        std::fs::write(&file, damaged).unwrap();
        restore().refused(&["not a whole Toyon backup"]);
    }
    std::fs::write(&file, whole).unwrap();
    let restored = restore().json();
    assert_eq!((&restored["projects"], &restored["chats"]), (&json!(2), &json!(4)));
    assert_contains(restored["notes"].to_string(), "is not on this machine");
    restore().refused(&["already has"]);

    let new = new.start();
    let [idle, archived, working, founded] = ids.map(|id| Chat { server: &new, id });
    assert_eq!(idle.events()[..logs.len() - 1], logs[..logs.len() - 1]);
    assert_eq!(idle.sh("cat idle"), "idle\nby hand");
    assert_eq!(idle.send("RECALL").ok(), "2 prompts");
    archived.command("restore").ok();
    assert_eq!([archived.sh("cat archived"), working.sh("cat working")], ["archived", "working"]);
    assert_eq!(new.call_as(&member, "GET /me", Value::Null).1["name"], "member");
    assert_eq!(new.get("/agents")[0]["unavailable"], Value::Null, "the key opens");
    let projects = new.get("/projects");
    assert_ne!(column(&projects, "location")[1], started["location"]);
    for (place, chat, name) in [(0, &idle, "idle"), (1, &founded, "new")] {
        chat.land().ok();
        assert_contains(Repo(projects[place]["location"].as_str().unwrap().into()).read(name), name);
    }
}

#[test]
fn a_checkout_that_is_behind_the_backup_gets_what_had_landed() {
    let mut server = need!(Server::plain());
    let checkout = server.project(&[]);
    server.chat("RUN: touch landed").land().ok();
    server.toyon(&["backup", "backup.tar.gz"]).ok();
    server.toyon(&["stop"]).ok();
    checkout.git("reset -q --hard HEAD~");
    server.setup.env.insert("TOYON_HOME".into(), server.dir.path().join("new").to_str().unwrap().into());
    assert_contains(server.toyon(&["backup", "restore", "backup.tar.gz"]).ok(), "toyon/restored-trunk");
    assert_eq!(checkout.git("ls-tree --name-only toyon/restored-trunk"), "landed");
}
