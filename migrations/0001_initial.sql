-- Times are milliseconds since 1970.

CREATE TABLE server (
    -- Tells this server's containers from those of another on the same engine.
    id TEXT NOT NULL,
    token_key BLOB NOT NULL,
    -- PKCS #8. Push subscriptions are bound to it.
    push_key BLOB,
    -- Until then, whatever a trunk names is trusted.
    has_had_members INTEGER NOT NULL DEFAULT 0,
    owner_id TEXT NOT NULL REFERENCES users (id)
) STRICT;

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    email TEXT,
    role TEXT NOT NULL CHECK (role IN ('admin', 'member', 'viewer')),
    -- Whether they belong to every open project.
    all_projects INTEGER NOT NULL,
    -- JSON: what they may spend in a month, and take of the machine, if not the server's usual.
    budget TEXT,
    limits TEXT,
    -- The row stays, since their chats do.
    removed INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
) STRICT;

-- A token works for as long as its row exists and has not expired.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    -- JSON: null for a device, whose expiry moves on as it is used.
    scope TEXT NOT NULL,
    project_id TEXT REFERENCES projects (id),
    created_at INTEGER NOT NULL,
    used_at INTEGER,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sign_in_codes (
    hash TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    -- The one that asked for it.
    token_id TEXT NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE invitations (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    by_id TEXT NOT NULL REFERENCES users (id),
    -- JSON: the role, and the projects' ids or null.
    role TEXT NOT NULL,
    projects TEXT NOT NULL,
    name TEXT,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE passkeys (
    -- The credential's, in base64url.
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    -- A COSE key, and the number of its algorithm.
    public_key BLOB NOT NULL,
    algorithm INTEGER NOT NULL,
    counter INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    used_at INTEGER
) STRICT;

-- Who somebody is at an OpenID Connect provider. It outlasts their removal, so that they cannot join again.
CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users (id),
    -- Whether the user came by it, as opposed to connecting it later.
    enrolled INTEGER NOT NULL,
    PRIMARY KEY (issuer, subject)
) STRICT;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    -- JSON.
    kind TEXT NOT NULL,
    user_id TEXT,
    user_name TEXT,
    address TEXT,
    chat_id TEXT,
    text TEXT NOT NULL
) STRICT;
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit BEGIN
    SELECT RAISE(ABORT, 'the audit log is append-only');
END;
CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON audit BEGIN
    SELECT RAISE(ABORT, 'the audit log is append-only');
END;

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    location TEXT NOT NULL UNIQUE,
    local INTEGER NOT NULL,
    -- JSON: where it is on a forge, or null.
    forge TEXT NOT NULL,
    trunk TEXT NOT NULL,
    -- Settings that an admin confirmed, for commits that have none.
    settings TEXT,
    -- JSON.
    outbound TEXT NOT NULL,
    added_by TEXT NOT NULL REFERENCES users (id),
    -- A member added it, so its addresses get none of the server's own access.
    fenced INTEGER NOT NULL,
    -- A trunk commit whose submodule and LFS addresses are all trusted, as are those in the JSON list.
    trusted_commit TEXT,
    vouched TEXT NOT NULL DEFAULT '[]',
    -- The one that an admin allowed.
    image TEXT,
    open INTEGER NOT NULL,
    -- JSON: the ids of those who may land, or null.
    landers TEXT NOT NULL DEFAULT 'null',
    needs_approval INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
) STRICT;

-- Those whom a project lists.
CREATE TABLE members (
    user_id TEXT NOT NULL REFERENCES users (id),
    project_id TEXT NOT NULL REFERENCES projects (id),
    PRIMARY KEY (user_id, project_id)
) STRICT;

CREATE VIEW belongings AS
SELECT u.id AS user_id, p.id AS project_id FROM users u, projects p
WHERE NOT u.removed AND (
    u.role = 'admin' OR (u.all_projects AND p.open)
    OR EXISTS (SELECT 1 FROM members m WHERE m.user_id = u.id AND m.project_id = p.id)
);

CREATE TABLE triggers (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    -- JSON.
    settings TEXT NOT NULL,
    -- A webhook's key, encrypted with `secret.key`.
    sealed BLOB,
    next_at INTEGER,
    -- JSON: its latest run, or null.
    last TEXT NOT NULL DEFAULT 'null',
    created_at INTEGER NOT NULL
) STRICT;

-- Tokens and SSH keys for git remotes.
CREATE TABLE git_credentials (
    id TEXT PRIMARY KEY,
    -- Empty for a shared one.
    user_id TEXT NOT NULL,
    -- It is used for this address and those below it.
    address TEXT NOT NULL,
    public_key TEXT,
    -- JSON, encrypted with `secret.key`.
    sealed BLOB NOT NULL,
    UNIQUE (user_id, address)
) STRICT;

-- Checks that passed in a fresh worker, by a digest of the tree, the commands and the image.
CREATE TABLE passes (
    project_id TEXT NOT NULL REFERENCES projects (id),
    key TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (project_id, key)
) STRICT;

CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id),
    -- Only a `chat` is ever shown. A `spare` becomes one when it is claimed; `shared` runs the shared tier.
    role TEXT NOT NULL CHECK (role IN ('chat', 'spare', 'shared')),
    -- For the other two: what it was made from. It is replaced when the trunk's differs.
    recipe TEXT,
    owner_id TEXT NOT NULL REFERENCES users (id),
    private INTEGER NOT NULL,
    -- JSON: people, and a person or null.
    invited TEXT NOT NULL DEFAULT '[]',
    offered_to TEXT NOT NULL DEFAULT 'null',
    -- The id of the first message, so that a retried request finds its chat.
    request TEXT,
    title TEXT NOT NULL,
    branch TEXT NOT NULL,
    -- Shared by chats that were started to be compared.
    group_id TEXT,
    agent TEXT NOT NULL,
    profile TEXT,
    -- The trunk commit that it began on.
    base TEXT NOT NULL,
    last_seq INTEGER NOT NULL DEFAULT 0,
    log_bytes INTEGER NOT NULL DEFAULT 0,
    -- JSON: the fold of its events, written in the same transaction as they are.
    status TEXT NOT NULL DEFAULT '{}',
    -- The last events that are in `passages`, and that its owner has been notified of.
    indexed_seq INTEGER NOT NULL DEFAULT 0,
    notified_seq INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    UNIQUE (owner_id, request)
) STRICT;
CREATE INDEX chats_by_project ON chats (project_id, role, created_at);

CREATE TABLE events (
    chat_id TEXT NOT NULL REFERENCES chats (id),
    seq INTEGER NOT NULL,
    -- Names the few events that are looked up, and that must never be stored twice.
    key TEXT,
    -- Exactly what the API sends.
    json TEXT NOT NULL,
    PRIMARY KEY (chat_id, seq)
) STRICT;
CREATE UNIQUE INDEX events_by_key ON events (chat_id, key) WHERE key IS NOT NULL;

-- The latest event on each subject, such as a dev server's state, so that a reader need not go through the log.
CREATE TABLE latest_events (
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    subject TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (chat_id, subject)
) STRICT;

-- The text of each chat, with streamed pieces joined up. It can all be made again from `events`.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (chat_id, seq)
) STRICT;
-- Trigrams find part of an identifier, and text that has no spaces between its words.
CREATE VIRTUAL TABLE passage_index USING fts5 (
    text, content = passages, content_rowid = id, tokenize = 'trigram remove_diacritics 1'
);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passage_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passage_index (passage_index, rowid, text) VALUES ('delete', old.id, old.text);
END;

-- What one person has read and drafted in a chat. The chat `new` holds the draft of their next one.
CREATE TABLE marks (
    user_id TEXT NOT NULL REFERENCES users (id),
    chat_id TEXT NOT NULL,
    read_seq INTEGER,
    draft_version INTEGER NOT NULL DEFAULT 0,
    -- JSON.
    draft TEXT,
    PRIMARY KEY (user_id, chat_id)
) STRICT;

-- Each is a file in `uploads/`, named by its id.
CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- Whether a message has it.
    sent INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
) STRICT;

-- A device's, for as long as it is signed in.
CREATE TABLE push_subscriptions (
    token_id TEXT PRIMARY KEY REFERENCES tokens (id) ON DELETE CASCADE,
    endpoint TEXT NOT NULL UNIQUE,
    public_key BLOB NOT NULL,
    auth_secret BLOB NOT NULL,
    -- The name that the device knows this server by.
    host TEXT NOT NULL
) STRICT;

CREATE TABLE webhooks (
    user_id TEXT PRIMARY KEY REFERENCES users (id),
    -- JSON.
    webhook TEXT NOT NULL,
    -- Where its links lead.
    app_url TEXT NOT NULL
) STRICT;

-- Keys and logins for model providers.
CREATE TABLE accounts (
    -- Empty for a shared one.
    user_id TEXT NOT NULL,
    provider TEXT NOT NULL,
    -- JSON.
    slot TEXT NOT NULL,
    -- JSON, encrypted with `secret.key`.
    sealed BLOB NOT NULL,
    PRIMARY KEY (user_id, provider, slot)
) STRICT;

-- One row a model request. It is written with an estimate as the request starts, and corrected as it ends.
CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    user_id TEXT NOT NULL REFERENCES users (id),
    turn INTEGER NOT NULL,
    at INTEGER NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output INTEGER NOT NULL,
    pricing TEXT NOT NULL CHECK (pricing IN ('known', 'unknown', 'plan')),
    -- What counts against a budget, in millionths of a dollar. It is the cost only if the pricing is known.
    micros INTEGER NOT NULL,
    estimated INTEGER NOT NULL
) STRICT;
CREATE INDEX usage_by_chat ON usage (chat_id, turn);
CREATE INDEX usage_by_user ON usage (user_id, at);
CREATE INDEX usage_by_time ON usage (at);

-- The workers that should be running. Any other is removed.
CREATE TABLE workers (
    id TEXT PRIMARY KEY,
    chat_id TEXT NOT NULL UNIQUE REFERENCES chats (id),
    token_hash TEXT NOT NULL,
    runtime TEXT NOT NULL,
    generation INTEGER NOT NULL,
    -- The last entry of its journal that is in `events`.
    acknowledged INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Which chat's preview each public port shows.
CREATE TABLE leases (
    port INTEGER PRIMARY KEY,
    -- New with each lease, so that an earlier one's cookie opens nothing.
    id TEXT NOT NULL,
    chat_id TEXT NOT NULL REFERENCES chats (id)
) STRICT;

CREATE TABLE preview_links (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    chat_id TEXT NOT NULL REFERENCES chats (id),
    by_id TEXT NOT NULL REFERENCES users (id),
    expires_at INTEGER NOT NULL
) STRICT;
