// GitHub's REST API, as GitHub Enterprise Server serves it.
import { failure, found, lastChangedFirst, page, reply } from "./api.mjs";
import { graphql, repositoryOfNode } from "./github-graphql.mjs";
import { REVIEWER } from "./repository.mjs";

const pullUrl = (repository, pull) => `${repository.url}/pull/${pull.number}`;
const issueUrl = (repository, issue) => `${repository.url}/issues/${issue.number}`;
const invalid = (error) => failure(422, "Validation Failed", { errors: [{ resource: "PullRequest", ...error }] });
const isListed = ({ url }, item) => ["all", stateOf(item)].includes(url.searchParams.get("state") ?? "open");
const stateOf = (item) => (item.state === "open" ? "open" : "closed");
const ordered = ({ url }, items) =>
  url.searchParams.get("sort") === "updated" ? lastChangedFirst(items) : items.toSorted((a, b) => b.id - a.id);

const asIssue = (item) => ({
  id: item.id,
  number: item.number,
  state: stateOf(item),
  title: item.title,
  body: item.body || null,
  user: { login: item.author },
});

/** Lists leave out whether it can be merged. */
const asListedPull = (repository, pull) => ({
  ...asIssue(pull),
  html_url: pullUrl(repository, pull),
  draft: false,
  merged_at: pull.state === "merged" ? "2026-01-01T00:00:00Z" : null,
  head: { ref: pull.branch, sha: pull.head, repo: { id: pull.isFromFork ? pull.id : repository.id } },
  base: { ref: pull.base, sha: repository.tip(pull.base), repo: { id: repository.id } },
  auto_merge: pull.autoMerge && { merge_method: pull.autoMerge },
});

function asPull(repository, pull) {
  const readiness = pull.state === "open" ? repository.readiness(pull) : "untested";
  return {
    ...asListedPull(repository, pull),
    merged: pull.state === "merged",
    mergeable: readiness === "untested" ? null : readiness !== "conflicts",
    mergeable_state: { untested: "unknown", conflicts: "dirty", waiting: "blocked", ready: "clean" }[readiness],
  };
}

const asJob = (repository, check) => ({
  id: check.id,
  name: check.name,
  status: check.state === "running" ? "in_progress" : "completed",
  conclusion: { passed: "success", failed: "failure", running: null }[check.state],
  html_url: `${repository.url}/runs/${check.id}`,
});

const asCheckRun = (repository, check) => ({
  ...asJob(repository, check),
  app: { slug: check.source === "job" ? "github-actions" : "other-ci" },
  output: { title: null, summary: check.source === "job" ? null : check.log, text: null },
});

const asStatus = (check) => ({
  id: check.id,
  context: check.name,
  state: { passed: "success", failed: "failure", running: "pending" }[check.state],
  description: check.log,
  target_url: check.url ?? null,
});

const checksFrom = (repository, commit, ...sources) =>
  repository.checksOf(commit).filter((check) => sources.includes(check.source));
const checkWithId = (repository, id) => found(repository.checks.find((check) => check.id === Number(id)));
const pageIn = (call, key, items, more) =>
  page(call, items, (some) => ({ ...more, total_count: items.length, [key]: some }));

const routes = {
  "POST pulls"({ repository, body: { head: branch, base, title, body } }) {
    if (!repository.tip(base)) throw invalid({ field: "base", code: "invalid" });
    if (!repository.tip(branch)) throw invalid({ field: "head", code: "invalid" });
    if (repository.openPullFor(branch, base)) {
      throw invalid({ code: "custom", message: `A pull request already exists for ${branch}.` });
    }
    if (repository.contains(base, repository.tip(branch))) {
      throw invalid({ code: "custom", message: `No commits between ${base} and ${branch}` });
    }
    return reply(201, asPull(repository, repository.addPull({ branch, base, title, body })));
  },

  "GET pulls"(call) {
    const { repository, url } = call;
    const { head, base } = Object.fromEntries(url.searchParams);
    const label = (pull) => `${pull.isFromFork ? REVIEWER : repository.name.split("/")[0]}:${pull.branch}`;
    const fits = (pull) => isListed(call, pull) && (!head || head === label(pull)) && (!base || base === pull.base);
    const asListed = (pulls) => pulls.map((pull) => asListedPull(repository, pull));
    return page(call, ordered(call, repository.pulls.filter(fits)), asListed);
  },

  "GET pulls/:number"({ repository }, number) {
    const pull = found(repository.pull(number));
    const answer = reply(200, asPull(repository, pull));
    // The first read only starts the test merge.
    pull.isTested = true;
    return answer;
  },

  "PATCH pulls/:number"({ repository, body }, number) {
    const pull = found(repository.pull(number));
    repository.edit(pull, { body: body.body });
    return reply(200, asPull(repository, pull));
  },

  // The token is an administrator's, so a required check does not stop it.
  "PUT pulls/:number/merge"({ repository, body }, number) {
    const pull = found(repository.pull(number));
    if (pull.state !== "open" || repository.readiness({ ...pull, isTested: true }) === "conflicts") {
      throw failure(405, "Pull Request is not mergeable");
    }
    if (repository.hasMergeQueue) throw failure(405, "Changes must be made through the merge queue");
    if (body.sha && body.sha !== pull.head) throw failure(409, "Head branch was modified.");
    repository.merge(pull, body.merge_method ?? "merge");
    return reply(200, { merged: true, sha: repository.tip(pull.base) });
  },

  // A comment on a line comes in a review with no text of its own.
  "GET pulls/:number/reviews"(call, number) {
    const comments = found(call.repository.pull(number)).threads.flatMap((thread) => thread.comments);
    const asReview = ({ id, author }) => ({ id, user: { login: author }, state: "COMMENTED", body: "" });
    return page(call, comments.map(asReview));
  },

  "GET issues"(call) {
    const items = [...call.repository.issues, ...call.repository.pulls].filter((item) => isListed(call, item));
    const asListed = (item) => ({ ...asIssue(item), ...(item.branch && { pull_request: {} }) });
    return page(call, ordered(call, items).map(asListed));
  },

  "GET issues/:number": ({ repository }, number) =>
    reply(200, asIssue(found(repository.issue(number) ?? repository.pull(number)))),

  "GET issues/:number/comments"(call, number) {
    const { comments } = found(call.repository.issue(number) ?? call.repository.pull(number));
    const asComment = ({ id, author, text }) => ({ id, user: { login: author }, body: text });
    return page(call, comments.map(asComment));
  },

  "GET commits/:commit/status"(call, commit) {
    const statuses = checksFrom(call.repository, commit, "status").map(asStatus);
    const states = statuses.length > 0 ? statuses.map((status) => status.state) : ["pending"];
    const state = ["failure", "pending", "success"].find((state) => states.includes(state));
    return pageIn(call, "statuses", statuses, { state });
  },

  "GET commits/:commit/check-runs"(call, commit) {
    if (call.repository.hidesCheckRuns) throw failure(403, "Resource not accessible by personal access token");
    const runs = checksFrom(call.repository, commit, "job", "app").map((check) => asCheckRun(call.repository, check));
    return pageIn(call, "check_runs", runs);
  },

  "GET check-runs/:id": ({ repository }, id) => reply(200, asCheckRun(repository, checkWithId(repository, id))),

  // Each job is a workflow of its own here.
  "GET actions/runs"(call) {
    const runs = checksFrom(call.repository, call.url.searchParams.get("head_sha"), "job").map(({ id }) => ({ id }));
    return pageIn(call, "workflow_runs", runs);
  },

  "GET actions/runs/:id/jobs": (call, id) =>
    pageIn(call, "jobs", [asJob(call.repository, checkWithId(call.repository, id))]),

  "GET actions/jobs/:id/logs"({ host, repository }, id) {
    found(checkWithId(repository, id).source === "job");
    return { status: 302, headers: { location: `${host.logStore}/${id}` } };
  },
};

/** `primary` is the hourly quota. A `secondary` limit says when to retry, and a `silent` one does not. */
function throttle({ isGraphql }, limit) {
  const message = limit === "primary" ? "API rate limit exceeded" : "You have exceeded a secondary rate limit.";
  const reset = Math.floor(Date.now() / 1000) + 1800;
  const headers = {
    "x-ratelimit-remaining": limit === "primary" ? 0 : 4000,
    "x-ratelimit-reset": reset,
    ...(limit === "secondary" && { "retry-after": 600 }),
  };
  if (isGraphql && limit === "primary") return reply(200, { errors: [{ type: "RATE_LIMITED", message }] }, headers);
  return reply(403, { message }, headers);
}

export const github = {
  headers: { "x-github-enterprise-version": "3.18.0" },
  pullRefs: "refs/pull",
  sharesNumbers: true,
  unauthorized: failure(401, "Bad credentials"),
  needsToken: ({ method }) => method !== "GET",

  locate({ isGraphql, path, body, headers, host }) {
    if (!headers["user-agent"]) return [];
    if (!isGraphql) return path.match(/^\/api\/v3\/repos\/([^/]+\/[^/]+)\/(.*)$/)?.slice(1) ?? [];
    const { owner, name, input } = body.variables;
    return [input ? repositoryOfNode(host, input.pullRequestId ?? input.id)?.name : `${owner}/${name}`];
  },

  answerOther({ path, headers }) {
    if (!headers["user-agent"]) return failure(403, "A User-Agent header is required");
    return reply(200, found(path === "/api/v3/meta" && { installed_version: "3.18.0" }));
  },

  routes,
  graphql,
  throttle,
  pullUrl,
  issueUrl,
};
