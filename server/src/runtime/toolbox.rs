//! The programs that Toyon brings into every container: itself, git and Node, copied from the host.
//!
//! Toyon and git come with the host's libc and run through its loader, so any image will do. Node finds itself
//! through `/proc/self/exe`, which a loader would change, so it uses the image's libc.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::process::Command;
use toyon_git::Repo;
use toyon_proto::layout::{self, TOOLS};

use super::{Mount, Spec};
use crate::ids::digest;

pub struct Toolbox {
    folder: PathBuf,
    /// Whether a sandbox made of the host's `/usr` would have a different Node from the host's, or none.
    node_is_outside_usr: bool,
    /// Native modules are built for one version.
    pub node_version: String,
}

impl Toolbox {
    /// Makes one under `parent`, unless these very programs are already there.
    pub async fn assemble(parent: &Path, toyon: &Path) -> Result<Self> {
        let git_core = PathBuf::from(Repo::at("/").git(["--exec-path"]).text().await?);
        // Asked of Node itself, because what is on PATH may be a version manager's shim.
        let answer = output("node", ["-p", "process.version + ' ' + process.execPath"]).await.unwrap_or_default();
        let (node_version, node) =
            answer.trim().split_once(' ').map(|(version, path)| (version.to_owned(), PathBuf::from(path))).unzip();

        let versions = [Some(toyon), Some(git_core.as_path()), node.as_deref()].map(|path| {
            path.and_then(|path| path.metadata().ok()).map(|file| (file.ino(), file.len(), file.mtime_nsec()))
        });
        let folder = parent.join(&digest(format!("{versions:?}"))[..16]);
        if !folder.exists() {
            fs::create_dir_all(parent)?;
            let draft = tempfile::tempdir_in(parent)?;
            let tools = draft.path().join("tools");
            bundle(&tools, toyon, "toyon").await.context("copying Toyon for its workers")?;
            bundle(&tools, &which::which("git")?, "git").await.context("copying git for the workers")?;
            for name in ["git-remote-http", "git-remote-https"].into_iter().filter(|name| git_core.join(name).exists())
            {
                bundle(&tools, &git_core.join(name), name).await?;
            }
            for manager in ["pnpm", "yarn", "bun"] {
                write_script(&tools.join("bin").join(manager), include_str!("package-manager.sh"))?;
            }
            fs::create_dir(draft.path().join("node"))?;
            if let Some(node) = &node {
                copy_node(node, &draft.path().join("node")).await.context("copying Node for the workers")?;
            }
            output("chmod", [OsStr::new("-R"), "a+rX".as_ref(), draft.path().as_ref()]).await?;
            fs::rename(draft.keep(), &folder)?;
        }
        Ok(Self {
            folder,
            node_version: node_version.unwrap_or_default(),
            node_is_outside_usr: node.is_some_and(|node| !node.starts_with("/usr")),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn add_to(&self, spec: &mut Spec) {
        spec.mounts.push(Mount::read_only(self.folder.join("tools"), TOOLS));
        spec.mounts.push(Mount::read_only(self.folder.join("node"), layout::NODE));
        spec.host_path.extend(self.node_is_outside_usr.then(|| format!("{}/bin", layout::NODE)));
    }
}

/// Copies `program` and its libraries, and writes `bin/<name>` to run it with them.
async fn bundle(tools: &Path, program: &Path, name: &str) -> Result<()> {
    for folder in ["bin", "lib", "libexec"] {
        fs::create_dir_all(tools.join(folder))?;
    }
    fs::copy(program, tools.join("libexec").join(name))?;
    let mut loader = String::new();
    for library in libraries(program).await {
        let file = library.file_name().context("a library with no name")?.to_string_lossy();
        if file.starts_with("ld-") {
            loader = format!("{TOOLS}/lib/{file} --library-path {TOOLS}/lib");
        }
        if !tools.join("lib").join(&*file).exists() {
            fs::copy(&library, tools.join("lib").join(&*file))?;
        }
    }
    let git_setup = if name == "git" { format!("GIT_EXEC_PATH={TOOLS}/bin ") } else { String::new() };
    write_script(
        &tools.join("bin").join(name),
        &format!("#!/bin/sh\n{git_setup}exec {loader} {TOOLS}/libexec/{name} \"$@\"\n"),
    )
}

fn write_script(file: &Path, text: &str) -> Result<()> {
    fs::write(file, text)?;
    Ok(fs::set_permissions(file, Permissions::from_mode(0o755))?)
}

/// Only Node's own files: its prefix may be as wide as `~/.local`.
async fn copy_node(node: &Path, to: &Path) -> Result<()> {
    let lib = node.parent().and_then(Path::parent).context("Node has no prefix")?.join("lib");
    fs::create_dir_all(to.join("lib/node_modules"))?;
    fs::create_dir(to.join("bin"))?;
    fs::copy(node, to.join("bin/node"))?;
    for library in libraries(node).await {
        let is_own = library.parent().and_then(|folder| folder.canonicalize().ok()).is_some_and(|folder| folder == lib);
        if let Some(file) = library.file_name().filter(|_| is_own && lib != Path::new("/usr/lib")) {
            fs::copy(&library, to.join("lib").join(file))?;
        }
    }
    let npm = lib.join("node_modules/npm");
    if npm.exists() {
        output("cp", [OsStr::new("-RL"), npm.as_ref(), to.join("lib/node_modules").as_ref()]).await?;
        for name in ["npm", "npx"] {
            symlink(format!("../lib/node_modules/npm/bin/{name}-cli.js"), to.join("bin").join(name))?;
        }
    }
    Ok(())
}

/// None for a static program, which `ldd` fails on.
async fn libraries(program: &Path) -> Vec<PathBuf> {
    let listing = output("ldd", [program]).await.unwrap_or_default();
    let path = |line: &str| Some(PathBuf::from(line.rsplit("=> ").next()?.trim().rsplit_once(" (0x")?.0));
    listing.lines().filter_map(path).filter(|path| path.is_absolute()).collect()
}

async fn output(program: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
    let output = Command::new(program)
        .args(args)
        .current_dir("/")
        .output()
        .await
        .with_context(|| format!("running {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
