//! Git LFS's pointers, as its specification has them.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{Repo, records};

const VERSION: &str = "version https://git-lfs.github.com/spec/v1";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pointer {
    /// The content's SHA-256.
    pub oid: String,
    pub size: u64,
}

impl Pointer {
    /// Anything longer is content.
    pub const MAX_BYTES: usize = 1023;

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= Self::MAX_BYTES)?;
        text.lines().next().filter(|first| *first == VERSION)?;
        let oid = text.lines().find_map(Self::oid_in)?.to_owned();
        Some(Self { oid, size: text.lines().find_map(|line| line.strip_prefix("size "))?.parse().ok()? })
    }

    /// It is safe as a file's name.
    fn oid_in(line: &str) -> Option<&str> {
        line.strip_prefix("oid sha256:").filter(|oid| oid.len() == 64 && crate::objects::is_hex(oid))
    }
}

impl std::fmt::Display for Pointer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(out, "{VERSION}\noid sha256:{}\nsize {}", self.oid, self.size)
    }
}

impl Repo {
    /// Those in the tree of `commit`.
    pub async fn lfs_pointers(&self, commit: &str) -> Result<Vec<Pointer>> {
        let listing = self.git(["ls-tree", "-r", "-z", "--format=%(objectname) %(objectsize)", commit]).bytes().await?;
        self.pointers_among(records(&listing).filter_map(|record| str::from_utf8(record).ok())).await
    }

    /// Those that `commit` or its history has, and `known` has not.
    pub async fn new_lfs_pointers(&self, commit: &str, known: &str) -> Result<Vec<Pointer>> {
        let small = format!("--filter=blob:limit={}", Pointer::MAX_BYTES);
        let ids =
            self.git(["rev-list", "--objects", "--no-object-names", &small, commit, "--not", known]).bytes().await?;
        let listing = self.git(["cat-file", "--batch-check=%(objectname) %(objectsize)"]).input(ids).text().await?;
        self.pointers_among(listing.lines()).await
    }

    /// `objects` are ids, each with its size.
    async fn pointers_among(&self, objects: impl Iterator<Item = &str>) -> Result<Vec<Pointer>> {
        // The three lines alone, with a size of 1 to 20 digits.
        let could_be = |size: &str| size.parse().is_ok_and(|size: usize| (126..=145).contains(&size));
        let ids = objects.filter_map(|object| object.split_once(' ')).filter(|(_, size)| could_be(size));
        let ids: String = ids.map(|(id, _)| format!("{id}\n")).collect();
        let contents = self.git(["cat-file", "--batch=%(objectsize)"]).input(ids).bytes().await?;
        let (mut rest, mut pointers) = (contents.as_slice(), BTreeSet::new());
        while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
            let (content, after) = rest[end + 1..].split_at(str::from_utf8(&rest[..end])?.parse()?);
            pointers.extend(Pointer::parse(content));
            rest = &after[1..];
        }
        Ok(pointers.into_iter().collect())
    }
}
