// The part of GitHub's GraphQL API that Toyon uses. It goes by the fields that a query names, and does not parse it.
import { connection, reply } from "./api.mjs";

const nodeId = (pull) => `PR_${pull.id}`;
const error = (message, type = "UNPROCESSABLE") => reply(200, { data: null, errors: [{ type, message }] });

export const repositoryOfNode = (host, id) =>
  [...host.repositories.values()].find((repository) => repository.pulls.some((pull) => nodeId(pull) === id));

const asThread = ({ id, path, line, isResolved, comments }) => ({
  id: `PRRT_${id}`,
  path,
  line,
  originalLine: line,
  isResolved,
  comments: {
    nodes: comments.map(({ author, text }) => ({ state: "SUBMITTED", body: text, author: { login: author } })),
  },
});

const mutations = {
  enablePullRequestAutoMerge(repository, pull, { mergeMethod = "MERGE" }) {
    if (!["MERGE", "SQUASH", "REBASE"].includes(mergeMethod)) throw error("Invalid value for mergeMethod");
    if (repository.readiness(pull) === "ready") throw error("Pull request is in clean status");
    pull.autoMerge = mergeMethod.toLowerCase();
  },
  disablePullRequestAutoMerge(_, pull) {
    if (!pull.autoMerge) throw error("Can't disable auto-merge for this pull request.");
    pull.autoMerge = null;
  },
  enqueuePullRequest(repository, pull) {
    if (!repository.hasMergeQueue || repository.readiness(pull) !== "ready") throw error("It cannot be queued");
    pull.isQueued = true;
  },
  dequeuePullRequest(_, pull) {
    if (!pull.isQueued) throw error("It is not in the queue");
    pull.isQueued = false;
  },
};

function mutate({ repository, body: { query, variables } }) {
  const { input } = variables;
  const [, name] = query.match(/(\w+)\(input:/);
  const id = name === "dequeuePullRequest" ? input.id : input.pullRequestId;
  const pull = repository.pulls.find((pull) => nodeId(pull) === id);
  if (input.expectedHeadOid && input.expectedHeadOid !== pull.head) throw error("Head branch was modified.");
  mutations[name](repository, pull, input);
  return { [name]: { clientMutationId: null } };
}

function read(call) {
  const { repository, body } = call;
  const pull = repository.pull(body.variables.number);
  if (!pull) throw error("Could not resolve to a PullRequest", "NOT_FOUND");
  const fields = {
    id: nodeId(pull),
    isMergeQueueEnabled: repository.hasMergeQueue,
    isInMergeQueue: Boolean(pull.isQueued),
    autoMergeRequest: pull.autoMerge && { enabledAt: "2026-01-01T00:00:00Z" },
    reviewThreads: connection(call, pull.threads.map(asThread)),
  };
  const named = Object.entries(fields).filter(([name]) => body.query.includes(name));
  return { repository: { pullRequest: Object.fromEntries(named) } };
}

export const graphql = (call) => reply(200, { data: (call.body.query.startsWith("mutation") ? mutate : read)(call) });
