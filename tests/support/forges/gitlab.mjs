// GitLab's REST API, and the one GraphQL query that Toyon uses. Its projects make merge commits, as is the default.
import { connection, failure, found, lastChangedFirst, page, reply } from "./api.mjs";

const pullUrl = (repository, pull) => `${repository.url}/-/merge_requests/${pull.number}`;
const issueUrl = (repository, issue) => `${repository.url}/-/issues/${issue.number}`;
const unauthorized = failure(401, "401 Unauthorized");
const stateOf = (item) => (item.state === "open" ? "opened" : item.state);

const asIssue = (item) => ({
  id: item.id,
  iid: item.number,
  state: stateOf(item),
  title: item.title,
  description: item.body || null,
  author: { username: item.author },
});

function mergeStatus(repository, pull) {
  if (pull.state !== "open") return "not_open";
  const statuses = { untested: "checking", conflicts: "conflict", waiting: "ci_must_pass", ready: "mergeable" };
  return statuses[repository.readiness(pull)];
}

const asListedRequest = (repository, pull) => ({
  ...asIssue(pull),
  web_url: pullUrl(repository, pull),
  source_branch: pull.branch,
  target_branch: pull.base,
  source_project_id: pull.isFromFork ? pull.id : repository.id,
  target_project_id: repository.id,
  sha: pull.head,
  squash: pull.squash,
  merge_when_pipeline_succeeds: Boolean(pull.autoMerge),
  detailed_merge_status: mergeStatus(repository, pull),
});

/** The last pipeline, which may be one of an earlier push. */
function headPipeline(repository, pull) {
  if (!repository.testsMergedResults) {
    return repository.checksOf(pull.head).length > 0 ? { sha: pull.head, ref: pull.branch } : null;
  }
  return { sha: repository.checks.at(-1).commit, ref: `refs/merge-requests/${pull.number}/merge` };
}

const asRequest = (repository, pull) => ({
  ...asListedRequest(repository, pull),
  head_pipeline: headPipeline(repository, pull),
});

const asNote = ({ id, author, text }) => ({
  id,
  body: text,
  author: { username: author },
  system: false,
  internal: false,
});
/** GitLab records what happens to an item among its comments. */
const systemNote = (item) => ({ ...asNote({ ...item, text: "changed the description" }), system: true });

function asDiscussion({ id, path, line, isResolved, comments }) {
  const position = { old_path: path, new_path: path, old_line: null, new_line: line };
  const notes = comments.map((comment) => ({ ...asNote(comment), position, resolvable: true, resolved: isResolved }));
  return { id: String(id), individual_note: false, notes };
}

const asStatus = (check) => ({
  id: check.id,
  name: check.name,
  status: { passed: "success", failed: "failed", running: "running" }[check.state],
  allow_failure: Boolean(check.isOptional),
  description: check.source === "job" ? null : check.log,
  target_url: check.url ?? null,
});

/** A line that is a quick action is run, and left out of the text. */
function describe(repository, pull, description) {
  const lines = description.replaceAll("\r", "").trimEnd().split("\n");
  const isClose = (line) => /^\/close *$/i.test(line);
  repository.edit(pull, { body: lines.filter((line) => !isClose(line)).join("\n") });
  if (lines.some(isClose)) repository.end(pull, "closed");
}

function listed(call, items, show) {
  const { state, source_branch, target_branch, order_by } = Object.fromEntries(call.url.searchParams);
  const fits = (wanted, value) => wanted === undefined || wanted === value;
  const chosen = items.filter(
    (item) => fits(state, stateOf(item)) && fits(source_branch, item.branch) && fits(target_branch, item.base),
  );
  return page(call, order_by === "updated_at" ? lastChangedFirst(chosen) : chosen.toReversed(), (some) =>
    some.map(show),
  );
}

const routes = {
  "POST merge_requests"({ repository, body: { source_branch: branch, target_branch: base, title, description } }) {
    if (!repository.tip(branch)) throw failure(400, { source_branch: ["does not exist"] });
    const open = repository.openPullFor(branch, base);
    if (open) throw failure(409, [`Another open merge request already exists for this source branch: !${open.number}`]);
    const pull = repository.addPull({ branch, base, title });
    describe(repository, pull, description ?? "");
    return reply(201, asRequest(repository, pull));
  },

  "GET merge_requests": (call) => listed(call, call.repository.pulls, (pull) => asListedRequest(call.repository, pull)),

  "GET merge_requests/:number"({ repository }, number) {
    const pull = found(repository.pull(number));
    const answer = reply(200, asRequest(repository, pull));
    // The first read only starts the test merge.
    pull.isTested = true;
    return answer;
  },

  "PUT merge_requests/:number"({ repository, body }, number) {
    const pull = found(repository.pull(number));
    if ("description" in body) describe(repository, pull, body.description);
    if ("squash" in body) pull.squash = body.squash;
    return reply(200, asRequest(repository, pull));
  },

  "PUT merge_requests/:number/merge"({ repository, body }, number) {
    const pull = found(repository.pull(number));
    if (body.sha && body.sha !== pull.head)
      throw failure(409, `SHA does not match HEAD of source branch: ${pull.head}`);
    pull.squash ||= Boolean(body.squash);
    const [status, method] = [mergeStatus(repository, pull), pull.squash ? "squash" : "merge"];
    if (status === "mergeable") repository.merge(pull, method);
    else if (status === "ci_must_pass" && body.auto_merge) pull.autoMerge = method;
    else throw failure(405, "405 Method Not Allowed");
    return reply(200, asRequest(repository, pull));
  },

  "POST merge_requests/:number/cancel_merge_when_pipeline_succeeds"({ repository }, number) {
    const pull = found(repository.pull(number));
    if (!pull.autoMerge) return reply(201, { status: "error", message: "Can't cancel the automatic merge" });
    pull.autoMerge = null;
    return reply(201, { status: "success" });
  },

  "GET merge_requests/:number/discussions"(call, number) {
    const pull = found(call.repository.pull(number));
    const alone = (note) => ({ id: String(note.id), individual_note: true, notes: [{ ...note, resolvable: false }] });
    const general = [systemNote(pull), ...pull.comments.map(asNote)].map(alone);
    return page(call, [...pull.threads.map(asDiscussion), ...general]);
  },

  "GET repository/commits/:commit"({ repository }, commit) {
    return reply(200, { id: commit, parent_ids: repository.git("log", "-1", "--format=%P", commit).split(" ") });
  },

  // As if each came from a pipeline of its own, so that a name can repeat.
  "GET repository/commits/:commit/statuses"(call, commit) {
    const checks = call.repository.checks.filter((check) => check.commit === commit);
    return page(call, checks.map(asStatus));
  },

  "GET jobs/:id/trace"({ repository }, id) {
    const job = found(repository.checks.find((check) => check.id === Number(id) && check.source === "job"));
    return { status: 200, headers: { "content-type": "text/plain" }, body: job.log };
  },

  "GET issues": (call) => listed(call, call.repository.issues, asIssue),
  "GET issues/:number": ({ repository }, number) => reply(200, asIssue(found(repository.issue(number)))),
};

function graphql(call) {
  const issue = call.repository.issue(call.body.variables.number);
  const notes = issue && connection(call, [systemNote(issue), ...issue.comments.map(asNote)]);
  return reply(200, { data: { project: { issue: issue ? { notes } : null } } });
}

export const gitlab = {
  pullRefs: "refs/merge-requests",
  sharesNumbers: false,
  unauthorized,
  // These need one even in a public project.
  needsToken: ({ isGraphql, method, path }) =>
    !isGraphql && (method !== "GET" || /\/(discussions|statuses|trace)$/.test(path)),

  locate({ isGraphql, path, body }) {
    if (isGraphql) return [body.variables.project];
    const [, project, rest] = path.match(/^\/api\/v4\/projects\/([^/]+)\/(.*)$/) ?? [];
    return project ? [decodeURIComponent(project), rest] : [];
  },

  answerOther: ({ path }) => (path === "/api/v4/version" ? unauthorized : reply(404, { error: "404 Not Found" })),
  throttle: () => ({ status: 429, headers: { "retry-after": 600 }, body: "Retry later\n" }),
  routes,
  graphql,
  pullUrl,
  issueUrl,
};
