//! Files, commits, merges and packs, none of which needs a working tree.

use std::ffi::OsStr;

use anyhow::{Result, bail};
use tokio::io::AsyncWrite;

use crate::{Git, Repo, records};

#[derive(Clone, Debug)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

pub struct Blob {
    pub id: String,
    pub mode: String,
    pub size: usize,
    pub path: String,
}

/// What is at a path after a change. The mode is all zeros if nothing is.
pub struct Change {
    pub mode: String,
    pub id: String,
    pub path: Vec<u8>,
}

pub struct Merged {
    /// Holds conflict markers if `conflicts` is not empty.
    pub tree: String,
    pub conflicts: Vec<String>,
}

pub const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/// Whether text from elsewhere is a full SHA-1, and so safe as an argument.
pub fn is_object_id(text: &str) -> bool {
    text.len() == 40 && is_hex(text)
}

pub(crate) fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Repo {
    pub async fn resolve(&self, revision: &str) -> Result<Option<String>> {
        self.git(["rev-parse", "--quiet", "--verify", "--end-of-options", revision]).answer().await
    }

    pub async fn has_commit(&self, id: &str) -> Result<bool> {
        Ok(self.resolve(&format!("{id}^{{commit}}")).await?.is_some_and(|commit| commit == id))
    }

    pub async fn tree_of(&self, commit: &str) -> Result<String> {
        self.git(["rev-parse", &format!("{commit}^{{tree}}")]).text().await
    }

    pub async fn trees_of<const N: usize>(&self, commits: [&str; N]) -> Result<[String; N]> {
        let trees = self.git(["rev-parse"]).args(commits.map(|commit| format!("{commit}^{{tree}}"))).text().await?;
        let mut trees = trees.lines();
        Ok(commits.map(|_| trees.next().unwrap_or_default().to_owned()))
    }

    pub async fn message_of(&self, commit: &str) -> Result<String> {
        self.git(["show", "--no-patch", "--no-show-signature", "--format=%B", commit]).text().await
    }

    pub async fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.git(["merge-base", one, other]).answer().await
    }

    pub async fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        let listing =
            self.git(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]).bytes().await?;
        let (mut fields, mut changes) = (records(&listing), Vec::new());
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            if let [_, mode, _, id, _] = str::from_utf8(header)?.split(' ').collect::<Vec<_>>()[..] {
                changes.push(Change { mode: mode.into(), id: id.into(), path: path.into() });
            }
        }
        Ok(changes)
    }

    /// Those that `commit` pins.
    pub async fn submodules(&self, commit: &str) -> Result<Vec<Change>> {
        // `-d` leaves out files, and keeps submodules.
        let listing = self.git(["ls-tree", "-r", "-d", "-z", commit]).bytes().await?;
        let pinned = |record: &[u8]| {
            let (id, path) = record.strip_prefix(b"160000 commit ")?.split_at_checked(40)?;
            Some(Change { mode: "160000".into(), id: str::from_utf8(id).ok()?.into(), path: path.get(1..)?.into() })
        };
        Ok(records(&listing).filter_map(pinned).collect())
    }

    pub async fn is_ancestor(&self, ancestor: &str, commit: &str) -> Result<bool> {
        Ok(self.git(["merge-base", "--is-ancestor", ancestor, commit]).answer().await?.is_some())
    }

    pub async fn commit(&self, tree: &str, parents: &[&str], message: &str, author: &Identity) -> Result<String> {
        self.commit_tree(tree, parents, author).input(format!("{}\n", message.trim())).text().await
    }

    /// With the key that git's `settings` name.
    pub async fn signed_commit(
        &self,
        tree: &str,
        parents: &[&str],
        message: &str,
        author: &Identity,
        settings: &[(String, String)],
    ) -> Result<String> {
        let commit = self.commit_tree(tree, parents, author).args(["--gpg-sign"]).env("GPG_TTY", "");
        let commit = settings.iter().fold(commit, |commit, (key, value)| commit.config(key, value));
        commit.input(format!("{}\n", message.trim())).text().await
    }

    /// A commit whose id depends on its tree and parents alone, so that equal states have equal ids.
    pub async fn timeless_commit(&self, tree: &str, parents: &[&str]) -> Result<String> {
        const DATE: &str = "946684800 +0000";
        let toyon = Identity { name: "Toyon".into(), email: "toyon@toyon.invalid".into() };
        let commit = self.commit_tree(tree, parents, &toyon);
        commit.env("GIT_AUTHOR_DATE", DATE).env("GIT_COMMITTER_DATE", DATE).input("Checkpoint\n").text().await
    }

    fn commit_tree(&self, tree: &str, parents: &[&str], author: &Identity) -> Git {
        self.git(["commit-tree", "--no-gpg-sign", tree])
            .args(parents.iter().flat_map(|parent| ["-p", parent]))
            .env("GIT_AUTHOR_NAME", &author.name)
            .env("GIT_AUTHOR_EMAIL", &author.email)
            .env("GIT_COMMITTER_NAME", &author.name)
            .env("GIT_COMMITTER_EMAIL", &author.email)
    }

    /// Applies the changes from `base` to `theirs` on top of `ours`. History is not consulted, because a squashed
    /// landing leaves none to find the base by.
    pub async fn merge(&self, base: &str, ours: &str, theirs: &str) -> Result<Merged> {
        let [base_tree, our_tree, their_tree] = self.trees_of([base, ours, theirs]).await?;
        if base_tree == our_tree || our_tree == their_tree {
            return Ok(Merged { tree: their_tree, conflicts: Vec::new() });
        }
        if base_tree == their_tree {
            return Ok(Merged { tree: our_tree, conflicts: Vec::new() });
        }
        // `merge-tree --merge-base` needs git 2.40; giving both sides one parent does the same.
        let root = self.timeless_commit(&base_tree, &[]).await?;
        let parent = [root.as_str()];
        let (ours, theirs) =
            tokio::try_join!(self.timeless_commit(&our_tree, &parent), self.timeless_commit(&their_tree, &parent))?;
        let output = self.git(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &ours, &theirs]);
        let output = output.output().await?;
        let mut fields = records(&output.stdout).map(|field| String::from_utf8_lossy(field).into_owned());
        let (Some(0 | 1), Some(tree)) = (output.status.code(), fields.next()) else {
            bail!("git merge-tree: {}", String::from_utf8_lossy(&output.stderr).trim());
        };
        let mut conflicts: Vec<_> = fields.collect();
        if conflicts.is_empty() && !output.status.success() {
            conflicts.push("(a renamed folder)".into());
        }
        Ok(Merged { tree, conflicts })
    }

    /// Those of `paths` that are files in `commit`.
    pub async fn files(&self, commit: &str, paths: &[&str]) -> Result<Vec<Blob>> {
        let listing = self.git(["ls-tree", "-z", "--long", commit, "--"]).args(paths).bytes().await?;
        let blob = |record| {
            let (facts, path) = str::from_utf8(record).ok()?.split_once('\t')?;
            let [mode, "blob", id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            Some(Blob { id: id.into(), mode: mode.into(), size: size.parse().unwrap_or(usize::MAX), path: path.into() })
        };
        Ok(records(&listing).filter_map(blob).collect())
    }

    pub async fn read(&self, blob: &Blob) -> Result<Vec<u8>> {
        self.git(["cat-file", "blob", &blob.id]).bytes().await
    }

    /// Fetches `refspec` and nothing else.
    pub fn fetch(&self, source: impl AsRef<OsStr>, refspec: &str) -> Git {
        let quietly = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--"];
        self.git(quietly).args([source.as_ref(), refspec.as_ref()])
    }

    /// Feeds `receiver` a pack of all that `wanted` reaches and `known` does not.
    pub async fn pack_into(&self, wanted: &str, known: &str, receiver: Git) -> Result<()> {
        let (writer, reader) = tokio::io::duplex(64 << 10);
        let (wanted, known) = ([wanted], [known]);
        tokio::try_join!(self.pack(&wanted, &known, writer), receiver.stream(reader, tokio::io::sink())).map(drop)
    }

    /// Gives `to` the objects of `commit`, which goes on from a commit, `known`, that both have.
    pub async fn copy_to(&self, to: &Repo, commit: &str, known: &str) -> Result<()> {
        self.pack_into(commit, known, to.git(["unpack-objects", "-q"])).await
    }

    /// Writes a pack of all that `wanted` reaches and `known` does not.
    pub async fn pack(&self, wanted: &[&str], known: &[&str], sink: impl AsyncWrite + Unpin) -> Result<()> {
        let wanted = wanted.iter().map(|id| format!("{id}\n"));
        let revisions: String = wanted.chain(known.iter().map(|id| format!("^{id}\n"))).collect();
        self.git(["pack-objects", "--revs", "--stdout", "--thin", "--quiet"]).stream(revisions.as_bytes(), sink).await
    }
}
