// A repository with its issues, pull requests and checks, in neither forge's words.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

export const OWNER = "dev";
export const REVIEWER = "reviewer";

const env = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: OWNER,
  GIT_AUTHOR_EMAIL: `${OWNER}@example.test`,
  GIT_COMMITTER_NAME: OWNER,
  GIT_COMMITTER_EMAIL: `${OWNER}@example.test`,
};
const git = (cwd, ...args) => execFileSync("git", args, { cwd, env, stdio: "pipe" }).toString().trim();

let lastId = 0;
/** It only grows, so it serves as a clock too. */
export const nextId = () => ++lastId;

export class Repository {
  id = nextId();
  issues = [];
  pulls = [];
  checks = [];
  requiredChecks = [];
  requests = [];
  // What tests can switch:
  pageSize = 2;
  rateLimit = null;
  hasMergeQueue = false;
  hidesCheckRuns = false;
  squashesByDefault = false;
  testsMergedResults = false;

  constructor(host, name, isPublic) {
    Object.assign(this, { forge: host.forge, name, isPublic, folder: join(host.folder, `${name}.git`) });
    this.url = `${host.url}/${name}`;
    mkdirSync(this.folder, { recursive: true });
    this.git("init", "--bare", "--initial-branch=main");
    this.git("config", "receive.hideRefs", this.forge.pullRefs);
  }

  git(...args) {
    return git(this.folder, ...args);
  }

  succeeds(...args) {
    return spawnSync("git", args, { cwd: this.folder, env }).status === 0;
  }

  tip(branch) {
    return this.git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`).split("\n")[0];
  }

  contains(branch, commit) {
    return this.succeeds("merge-base", "--is-ancestor", commit, `refs/heads/${branch}`);
  }

  pull(number) {
    return this.pulls.find((pull) => pull.number === Number(number));
  }

  issue(number) {
    return this.issues.find((issue) => issue.number === Number(number));
  }

  openPullFor(branch, base) {
    const isSame = (pull) => pull.branch === branch && pull.base === base && !pull.isFromFork;
    return this.pulls.find((pull) => pull.state === "open" && isSame(pull));
  }

  add(list, fields) {
    const number = 1 + (this.forge.sharesNumbers ? this.issues.length + this.pulls.length : list.length);
    const id = nextId();
    list.push({ id, number, state: "open", author: OWNER, comments: [], changed: id, ...fields });
    return list.at(-1);
  }

  addPull(fields) {
    const pull = this.add(this.pulls, { threads: [], autoMerge: null, squash: this.squashesByDefault, ...fields });
    this.moveHead(pull, this.tip(pull.branch));
    return pull;
  }

  edit(item, fields) {
    Object.assign(item, fields, { changed: nextId() });
  }

  moveHead(pull, head) {
    this.git("update-ref", `${this.forge.pullRefs}/${pull.number}/head`, head);
    this.edit(pull, { head, isTested: false });
  }

  /** The last of each name. */
  checksOf(commit) {
    const named = this.checks.filter((check) => check.commit === commit).map((check) => [check.name, check]);
    return [...new Map(named).values()];
  }

  /** `untested`, `conflicts`, `waiting` or `ready`. */
  readiness(pull) {
    if (!pull.isTested) return "untested";
    if (!this.succeeds("merge-tree", "--write-tree", `refs/heads/${pull.base}`, pull.head)) return "conflicts";
    const passed = this.checksOf(pull.head).filter((check) => check.state === "passed");
    return this.requiredChecks.every((name) => passed.some((check) => check.name === name)) ? "ready" : "waiting";
  }

  merge(pull, method) {
    const tree = `${this.folder}.merging`;
    const base = this.tip(pull.base);
    this.git("worktree", "add", "--detach", tree, method === "rebase" ? pull.head : base);
    try {
      if (method === "rebase") git(tree, "rebase", "--force-rebase", base);
      else git(tree, "merge", method === "squash" ? "--squash" : "--no-ff", "--no-commit", pull.head);
      if (method !== "rebase") git(tree, "commit", "--allow-empty", "--message", `${pull.title} (#${pull.number})`);
      this.git("update-ref", `refs/heads/${pull.base}`, git(tree, "rev-parse", "HEAD"), base);
    } finally {
      this.git("worktree", "remove", "--force", tree);
    }
    this.end(pull, "merged");
  }

  end(pull, state) {
    this.edit(pull, { state, autoMerge: null, isQueued: false });
  }

  /** Does what a forge does in the background, after a push or a check. */
  follow() {
    for (const pull of this.pulls.filter((pull) => pull.state === "open")) {
      const head = pull.isFromFork ? pull.head : this.tip(pull.branch);
      if (head && head !== pull.head) this.moveHead(pull, head);
      if (!head) this.end(pull, "closed");
      else if (this.contains(pull.base, head)) this.end(pull, "merged");
      else if (pull.autoMerge && this.readiness({ ...pull, isTested: true }) === "ready") {
        if (this.hasMergeQueue) this.edit(pull, { autoMerge: null, isQueued: true });
        else this.merge(pull, pull.autoMerge);
      }
    }
  }
}
