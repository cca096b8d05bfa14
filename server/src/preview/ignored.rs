//! A plain file server hands out the whole working tree. So that those who only read a chat get no file that git
//! ignores, such as `.env`, their requests are looked at first.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::workers::{self, Worker};

/// What pages are made of. These are often generated, and so ignored, and a page has hundreds.
const ASSETS: &str =
    "js mjs cjs jsx ts tsx vue svelte astro css scss wasm png jpg jpeg gif webp avif svg ico woff woff2 ttf otf";
const MAX_SEGMENTS: usize = 64;
const LIMIT: Duration = Duration::from_mins(10);
/// From the file's own folder, which may be in a submodule. Git says 1 for a file that it does not ignore.
const SCRIPT: &str = r#"for file; do
  test -f "$file" || continue
  (cd "${file%/*}" && git check-ignore --quiet "./${file##*/}"; test $? = 1) || exit 1
done"#;

pub async fn refuse(worker: &Arc<Worker>, path: &str) -> Result<()> {
    let refusal = || Error::Forbidden("Git ignores that file, so only those who drive this chat can see it.");
    let files = candidates(path).ok_or_else(refusal)?;
    let command: Vec<_> = ["/bin/sh", "-c", SCRIPT, "sh"].into_iter().chain(files.iter().map(String::as_str)).collect();
    if files.is_empty() || workers::run(worker, &command, LIMIT, |_| ()).await?.0 == 0 {
        Ok(())
    } else {
        Err(refusal())
    }
}

/// The files that `path` may name. A server may put them under any prefix, as Vite does with `/@fs/workspace`.
fn candidates(path: &str) -> Option<Vec<String>> {
    let (decoded, mut segments) =
        (percent_decode_str(path).decode_utf8().ok().filter(|text| !text.contains('\0'))?, Vec::new());
    for segment in decoded.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    let extension = segments.last().and_then(|name| name.rsplit_once('.')).map(|(_, extension)| extension);
    if ASSETS.split(' ').any(|known| Some(known) == extension) {
        return Some(Vec::new());
    }
    let ends = (0..segments.len()).map(|start| &segments[start..]).filter(|end| !end.contains(&"node_modules"));
    (segments.len() <= MAX_SEGMENTS).then(|| ends.map(|end| format!("./{}", end.join("/"))).collect())
}
