//! Addresses and images that a member names get none of the server's own access.

use serde_json::{Value, json};

use crate::harness::{Helper, Repo, Runtime, Server, Setup, assert_contains, column};
use crate::hosted::Hosted;
use crate::people::Member;

/// A git server with the repository `secret`, which the server's account has a login for.
fn private_remote(server: &Setup) -> (Helper, Repo) {
    let secret = Repo::create(server.dir.path().join("secret"), &[("plans", "classified\n")]);
    secret.add_remote();
    let remote = Helper::start("git-server.mjs", &[server.dir.path().to_str().unwrap(), "dev:made-up"]);
    let helper = "[credential]\nhelper = \"!f() { echo username=dev; echo password=made-up; }; f\"\n";
    std::fs::write(server.dir.path().join(".gitconfig"), helper).unwrap();
    std::fs::write(server.dir.path().join(".netrc"), "machine 127.0.0.1 login dev password made-up\n").unwrap();
    (remote, secret)
}

#[test]
fn a_members_url_reads_no_file_login_or_private_address_of_the_servers() {
    let setup = Setup::new(need!(Runtime::bubblewrap())).with_env("NO_PROXY", "127.0.0.1");
    let ((open, secret), gitea) = (private_remote(&setup), Hosted::gitea());
    let closed = gitea.create("closed", true, &secret.0);
    let redirector = Helper::start("redirector.mjs", &[&gitea.url]);
    let ssh_address = closed.ssh_url().replace("ssh://git@", "").replace("/dev/closed.git", "");
    let server = setup
        .with_config(&format!("outbound.allow = ['{}', '{}', '{ssh_address}']", open.address(), redirector.address()))
        .start();
    server.toyon_reading("made-up", &["credentials", "add", &open.url, "--username", "dev", "--shared"]).ok();
    let [member, other] = ["member", "other"].map(|name| Member::join(&server, name));
    let add = |url: &str| member.toyon(&["project", "add", url, "--json"]);
    for (url, reason) in [
        (secret.path().to_owned(), "Only an admin"),
        (format!(" FILE://{}", secret.path()), "Only an admin"),
        (format!("git://{}/secret.git", open.address()), "Only an admin"),
        (closed.url(), "may not reach"),
        (closed.url().replace("127.0.0.1", "localhost"), "may not reach"),
        (closed.url().replace("http://", "ssh://git@"), "may not reach"),
        (closed.ssh_url(), "needs an SSH key"),
        (format!("{}/secret.git", open.url), "toyon credentials add"),
        (format!("{}/dev/closed.git", redirector.url), "403"),
    ] {
        add(&url).refused(&[reason]);
    }

    // With their own access it works, and is theirs until they let others in.
    let url = format!("http://dev:made-up@{}/secret.git", open.address());
    add(&url).ok();
    assert_eq!(member.chat("SAY: hi").sh("cat plans"), "classified");
    let projects = || column(&other.toyon(&["project", "list", "--json"]).json(), "name");
    assert_eq!(
        (projects(), column(&other.toyon(&["credentials", "--json"]).json(), "address")),
        (json!([]), json!([open.url]))
    );
    other.toyon(&["project", "add", &format!("{}/secret.git", open.url)]).refused(&["let you in"]);
    member.toyon(&["project", "team", "secret", "--add", "other"]).ok();
    member.toyon(&["project", "outbound", "secret", "public", "127.0.0.1"]).refused(&["Only an admin"]);
    assert_eq!(projects(), json!(["secret"]));

    let key = member.toyon(&["credentials", "add", &closed.ssh_url(), "--new-key", "--json"]).json();
    closed.add_deploy_key(key["public_key"].as_str().unwrap());
    assert_eq!(add(&closed.ssh_url()).json()["name"], "closed");
}

#[test]
fn what_a_trunk_comes_to_name_waits_for_an_admin_once_there_are_members() {
    let setup = Setup::new(need!(Runtime::docker()));
    let (remote, secret) = private_remote(&setup);
    let server: Server = setup.start();
    let (repo, library) = (server.project(&[]), Repo::create(server.dir.path().join("library"), &[("code", "1\n")]));
    let pin = |name: &str, url: &str, commit: String| {
        repo.git(&format!(
            "config -f .gitmodules submodule.{name}.path {name}; git config -f .gitmodules submodule.{name}.url '{url}'
            git add .gitmodules; git update-index --add --cacheinfo 160000,{commit},{name}; git commit -qm {name}"
        ));
    };
    pin("earlier", "../library", library.tip());
    let unvouched = || server.get("/projects/app/settings")["unvouched"].clone();
    assert_eq!(unvouched(), json!({ "image": null, "addresses": [] }));

    let (member, url) = (Member::join(&server, "member"), format!("{}/secret.git", remote.url));
    let first = secret.tip();
    secret.commit(&[("more", "")]);
    pin("by-path", secret.path(), secret.tip());
    pin("by-url", &url, first);
    repo.write("toyon.json", r#"{ "image": "toyon-test/old" }"#);
    repo.write(".lfsconfig", &format!("[lfs]\nurl = {}/lfs\n", remote.url));
    repo.git("add toyon.json .lfsconfig; git commit -qm Image");
    let look =
        "cat earlier/code; find by-* -name plans | sort; grep -o 'bullseye\\|bookworm' /etc/os-release | head -1";
    let chat = member.chat("SAY: hi");
    assert_eq!(chat.sh(look), "1\nbookworm");
    assert_contains(Value::from(chat.find(&json!({ "type": "notice" }))).to_string(), "until an admin allows it");
    assert_eq!(
        unvouched(),
        json!({ "image": "toyon-test/old", "addresses": [secret.path(), url, format!("{}/lfs", remote.url)] })
    );

    member.toyon(&["project", "vouch", "app", "--yes"]).refused(&["Only an admin"]);
    assert_eq!(
        server.post("/projects/app/vouch", json!({ "addresses": [url] })).0,
        409,
        "it is not what the trunk names"
    );
    server.toyon(&["project", "vouch", "app", "--yes"]).ok();
    assert_eq!(member.chat("SAY: hi").sh(look), "1\nby-path/plans\nby-url/plans\nbullseye");
}

#[test]
fn a_link_that_a_member_lands_shows_no_file_of_the_servers() {
    let server = need!(Server::plain());
    let member = Member::join(&server, "member");
    server.call_as(&member.1, "POST /projects/blank", json!({ "description": "Links", "name": "links" }));
    let chat = member.chat("RUN: mkdir d; ln -s d .toyon; ln -s ../../../server.json d/settings.json");
    member.on(&chat, "land CHAT").ok();
    assert_contains(
        std::fs::read_to_string(server.home().join("projects/links/.toyon/settings.json")).unwrap(),
        server.token().as_str(),
    );
    assert_eq!(member.toyon(&["project", "settings", "links", "--json"]).json()["text"], Value::Null);
}
