// What other people and other systems would do on the forge. `tests/support/hosted` calls these.
import { REVIEWER, Repository, nextId } from "./repository.mjs";

const comment = (text) => ({ id: nextId(), author: REVIEWER, text });

const actions = {
  /** Sets the switches that `Repository` lists. */
  switch: (repository, switches) => void Object.assign(repository, switches),
  takeRequests: (repository) => repository.requests.splice(0),
  pulls: (repository) => repository.pulls.map((pull) => ({ ...pull, url: repository.forge.pullUrl(repository, pull) })),
  requireCheck: (repository, { name }) => void repository.requiredChecks.push(name),
  close: (repository, { number }) => repository.end(repository.pull(number), "closed"),
  merge: (repository, { number }) => repository.merge(repository.pull(number), "merge"),
  setBody: (repository, { number, body }) => repository.edit(repository.pull(number), { body }),
  comment: (repository, { number, text }) => void repository.pull(number).comments.push(comment(text)),

  /** `source` is `job` (the forge's own CI), `app` (a check run on GitHub) or `status`. */
  setCheck(repository, check) {
    repository.checks.push({ id: nextId(), source: "job", ...check });
    repository.follow();
  },

  review(repository, { number, path, line, text }) {
    const { threads } = repository.pull(number);
    const isHere = (thread) => thread.path === path && thread.line === line;
    if (!threads.some(isHere)) threads.push({ id: nextId(), path, line, isResolved: false, comments: [] });
    threads.find(isHere).comments.push(comment(text));
  },

  resolveThreads(repository, { number }) {
    for (const thread of repository.pull(number).threads) thread.isResolved = true;
  },

  deleteBranch(repository, { name }) {
    repository.git("update-ref", "-d", `refs/heads/${name}`);
    repository.follow();
  },

  addIssue(repository, { title, body, comments }) {
    const issue = repository.add(repository.issues, { title, body, comments: comments.map(comment) });
    return repository.forge.issueUrl(repository, issue);
  },

  /** The branch leaves the repository, so that only the pull request's ref has its commits. */
  openFromFork(repository, { branch, title }) {
    const pull = repository.addPull({ branch, base: "main", title, body: "", author: REVIEWER, isFromFork: true });
    actions.deleteBranch(repository, { name: branch });
    return pull.number;
  },
};

export function control(host, action, { repository: name, ...fields }) {
  if (action !== "create") return actions[action](host.repositories.get(name), fields);
  host.repositories.set(name, new Repository(host, name, fields.isPublic));
}
