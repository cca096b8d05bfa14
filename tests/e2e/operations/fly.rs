//! `toyon deploy fly`, against a stand-in for `fly`. The machine that it deploys is a real server with a certificate.

use std::process::Stdio;

use serde_json::{Value, json};

use super::stand_in::StandIn;
use crate::harness::{Helper, Ran, Repo, Runtime, Server, Setup, assert_contains, column, eventually};

const TOKEN: &str = "git-made-up-8d41";
/// With what `fly secrets import` would cut off.
const KEY: &str = "sk-made-up#5e02";

struct Scene {
    machine: Server,
    laptop: Setup,
    fly: StandIn,
    repository: String,
    _forge: Helper,
}

impl Scene {
    fn new(runtime: Runtime) -> Self {
        let setup = Setup::new(runtime.clone());
        let [certificate, key, authority] = super::certificate(&setup, "own");
        let setup = setup.with_config(&format!("tls = {{ certificate = '{certificate}', key = '{key}' }}"));
        let machine = setup.start();
        Repo::create(machine.dir.path().join("app"), &[("file", "")]).add_remote();
        let forge = Helper::start(
            "git-server.mjs",
            &[machine.dir.path().to_str().unwrap(), &format!("x-access-token:{TOKEN}")],
        );
        let laptop = Setup::new(runtime).with_env("SSL_CERT_FILE", &authority).with_env("NO_PROXY", "*");
        let (laptop, fly) =
            StandIn::add(laptop.with_env("TOYON_GIT_TOKEN", TOKEN).with_env("ANTHROPIC_API_KEY", KEY), "fly");
        let scene = Self { repository: format!("{}/app.git", forge.url), machine, laptop, fly, _forge: forge };
        scene.empty_the_account();
        scene
    }

    fn empty_the_account(&self) {
        let files = json!({ "/data/server.json": self.machine.home().join("server.json") });
        self.fly.reset(json!({ "hostname": format!("localhost:{}", self.machine.port), "files": files }));
    }

    fn run(&self, words: &str) -> Ran {
        let words = format!("deploy fly {}", words.replace("REPO", &self.repository));
        self.laptop.toyon(&words.split(' ').collect::<Vec<_>>())
    }

    /// With one volume, one machine and two addresses, and no secret in any argument.
    #[track_caller]
    fn app(&self) -> Value {
        let (app, calls) = (self.fly.state()["apps"]["shop"].clone(), self.fly.calls().join("\n"));
        assert_eq!(
            ["volumes", "machines", "ips"].map(|part| app[part].as_array().unwrap().len()),
            [1, 1, 2],
            "{calls}"
        );
        assert_eq!(app["secrets"], json!({ "ANTHROPIC_API_KEY": KEY }));
        assert!(!calls.contains("made-up") && !app["config"].to_string().contains("made-up"), "{calls}");
        app
    }
}

#[test]
fn up_makes_it_then_upgrades_between_turns_and_destroy_names_what_is_lost() {
    let scene = Scene::new(need!(Runtime::bubblewrap()));
    let Scene { machine, fly, .. } = &scene;
    let up = scene.run("up shop --region cdg --repo REPO --json");
    assert_contains(&up.stderr, "4096 MB and a 20 GB volume in cdg. A month costs about $9 for office hours, $28 if");
    assert_contains(&up.stderr, "█");
    let link = up.json()["url"].as_str().unwrap().to_owned();
    assert_eq!(machine.post("/sign-in", json!({ "code": link.split_once("#code=").unwrap().1 })).0, 200);
    let app = scene.app();
    let image = app["images"].as_object().unwrap().values().next().unwrap();
    assert_eq!(image["files"], json!(["Dockerfile", "toyon"]));
    assert!(!image["dockerfile"].to_string().contains("--from"));
    assert_eq!(column(&machine.get("/projects"), "location"), json!([scene.repository]));

    let chat = machine.send("scripted", "RUN: touch unlanded\nSAY: waiting\nWAIT");
    chat.wait_for(json!({ "text": "waiting" }));
    let mut upgrade = scene.laptop.command(&["deploy", "fly", "up", "shop", "--memory", "8gb", "--disk", "30gb"]);
    let said = scene.laptop.dir.path().join("said");
    let mut upgrade = upgrade.stdout(Stdio::null()).stderr(std::fs::File::create(&said).unwrap()).spawn().unwrap();
    eventually("the wait", || std::fs::read_to_string(&said).unwrap().contains("Waiting for turns").then_some(()));
    let guest = || scene.app()["machines"][0]["config"]["guest"].clone();
    assert_eq!(guest()["memory_mb"], 4096);
    chat.command("stop").ok();
    assert!(upgrade.wait().unwrap().success());
    assert_eq!(guest(), json!({ "cpu_kind": "shared", "cpus": 4, "memory_mb": 8192 }));

    fly.set("apps.shop.machines.0.state", json!("stopped"));
    let status = scene.run("status shop --json").json();
    assert_eq!(status["machine"], json!({ "region": "cdg", "memory_mb": 8192, "disk_gb": 30 }));
    assert_eq!((&status["state"], &scene.app()["machines"][0]["state"]), (&json!("stopped"), &json!("stopped")));
    assert_contains(scene.run("url shop").ok(), "/#code=");
    fly.set("logs", json!(["a line of its log"]));
    assert_contains(scene.run("logs shop").ok(), "a line of its log");

    scene.run("destroy shop").refused(&["would be lost", &chat.id, "--yes"]);
    scene.app();
    scene.run("destroy shop --yes").ok();
    assert_eq!(fly.state()["apps"], json!({}));
}

#[test]
fn up_makes_nothing_of_what_cannot_work_and_leaves_other_apps_alone() {
    let mut scene = Scene::new(need!(Runtime::bubblewrap()));
    scene.run("up Shop").refused(&["small letters"]);
    scene.run("up shop --memory 100").refused(&["--memory"]);
    scene.run("up shop --repo https://me:secret@forge.example/app").refused(&["TOYON_GIT_TOKEN"]);
    scene.run("up shop --repo REPO/nothing").refused(&["cannot read"]);
    scene.fly.set("signedOut", json!(true));
    scene.run("up shop").refused(&["auth login"]);
    scene.fly.set("signedOut", json!(false));
    assert_eq!(scene.fly.state()["apps"], json!({}));

    let machine = json!({ "id": "1", "state": "started", "config": { "env": {} } });
    let other =
        json!({ "org": "personal", "volumes": [], "ips": [], "secrets": {}, "images": {}, "machines": [machine] });
    scene.fly.set("apps.blog", other.clone());
    for words in ["up blog", "destroy blog --yes"] {
        scene.run(words).refused(&["something other than Toyon"]);
    }
    scene.laptop.env.insert("TOYON_GIT_TOKEN".into(), "wrong".into());
    scene.run("up shop --repo REPO").refused(&["cannot read", "401"]);
    assert_eq!(scene.fly.state()["apps"], json!({ "blog": other }));
}

#[test]
#[ignore = "slow"]
fn up_resumes_after_a_failure_at_any_step() {
    let scene = Scene::new(need!(Runtime::bubblewrap()));
    scene.run("up shop --repo REPO").ok();
    let steps = scene.fly.calls().len();
    assert!(steps > 10);
    for (at, after) in (1..=steps).flat_map(|at| [(at, false), (at, true)]) {
        scene.empty_the_account();
        scene.fly.set("fail", json!({ "at": at, "after": after }));
        scene.run("up shop --repo REPO").refused(&["failed"]);
        assert_contains(scene.run("up shop --repo REPO").ok(), "/#code=");
        scene.app();
    }
    assert_eq!(scene.machine.get("/projects").as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "slow"]
fn the_usual_machine_has_room_for_next_claude_and_a_check_together() {
    let server = Setup::new(need!(Runtime::bubblewrap())).with_model().with_config("spares = 1").start();
    let repo = Repo::from_fixture(server.dir.path().join("app"), "next-actions");
    let settings =
        r#"{ "prepare": ["npm ci"], "run": { "web": "npx next dev --port $PORT" }, "check": "npx next build" }"#;
    repo.commit(&[("toyon.json", settings)]);
    server.toyon(&["project", "add", repo.path()]).ok();
    let chat = server.chat_from(server.toyon(&["send", "--json", "--wait", "-a", "claude", "RUN: touch new"]));
    assert_eq!(chat.visit("/").status(), 200);
    chat.start_landing();
    let mut peak = 0;
    eventually("the landing", || {
        let shares = server.get("/server/load")["shares"].clone();
        peak = peak.max(shares.as_array().unwrap().iter().map(|share| share["memory_mb"].as_i64().unwrap()).sum());
        chat.find(&json!({ "type": "landed" })).pop()
    });
    let machine: toml::Table = include_str!("../../../fly.toml").parse().unwrap();
    println!("Its workers took up to {peak} MB");
    assert!(peak > 500 && peak < machine["vm"][0]["memory_mb"].as_integer().unwrap() * 4 / 5, "{peak} MB");
}
