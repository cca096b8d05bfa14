//! Git's long-running filter for LFS files. It needs no network: the control plane has fetched the trunk's, and new
//! ones travel in checkpoints.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use toyon_git::Pointer;
use toyon_proto::layout;

/// The most that one packet holds.
const MAX_PACKET_BYTES: usize = 65516;

pub fn own_folder() -> PathBuf {
    Path::new(layout::STATE).join("lfs")
}

fn find(pointer: &Pointer) -> Option<File> {
    [own_folder(), Path::new(layout::PARTS).join("lfs")]
        .iter()
        .find_map(|folder| File::open(folder.join(&pointer.oid)).ok())
}

/// Copies packets up to the next flush.
fn read_packets(input: &mut impl Read, sink: &mut impl Write) -> Result<()> {
    loop {
        let mut length = [0; 4];
        input.read_exact(&mut length)?;
        let Some(length) = u64::from_str_radix(str::from_utf8(&length)?, 16)?.checked_sub(4) else { return Ok(()) };
        ensure!(io::copy(&mut input.take(length), sink)? == length, "git has gone");
    }
}

fn read_text(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    read_packets(input, &mut text).map(|()| text)
}

fn write_lines(output: &mut impl Write, lines: &[&str]) -> Result<()> {
    lines.iter().try_for_each(|line| writeln!(output, "{:04x}{line}", line.len() + 5))?;
    output.write_all(b"0000")?;
    Ok(output.flush()?)
}

pub fn filter() -> Result<()> {
    let (mut input, mut output) = (BufReader::new(io::stdin()), BufWriter::new(io::stdout()));
    read_text(&mut input)?;
    write_lines(&mut output, &["git-filter-server", "version=2"])?;
    read_text(&mut input)?;
    write_lines(&mut output, &["capability=clean", "capability=smudge"])?;
    std::fs::create_dir_all(own_folder())?;
    let mut chunk = vec![0; MAX_PACKET_BYTES];
    // Git ends the conversation by closing the pipe.
    while let Ok(request) = read_text(&mut input) {
        let mut given = tempfile::NamedTempFile::new_in(own_folder())?;
        read_packets(&mut input, &mut given)?;
        let path =
            request.split(|byte| *byte == b'\n').find_map(|line| line.strip_prefix(b"pathname=")).unwrap_or_default();
        let mut result = convert(given, path, request.starts_with(b"command=clean"))?;
        write_lines(&mut output, &["status=success"])?;
        while let length @ 1.. = result.read(&mut chunk)? {
            write!(output, "{:04x}", length + 4)?;
            output.write_all(&chunk[..length])?;
        }
        write_lines(&mut output, &[])?;
        write_lines(&mut output, &[])?;
    }
    Ok(())
}

/// A pointer whose content is missing stays a pointer, both ways.
fn convert(mut given: tempfile::NamedTempFile, path: &[u8], is_clean: bool) -> Result<Box<dyn Read>> {
    let (size, mut start) = (given.stream_position()?, Vec::new());
    given.reopen()?.take(Pointer::MAX_BYTES as u64 + 1).read_to_end(&mut start)?;
    match Pointer::parse(&start) {
        Some(pointer) if !is_clean => Ok(Box::new(find(&pointer).map_or_else(|| given.reopen(), Ok)?)),
        None if is_clean && size > 0 => {
            let (mut hash, mut content, mut chunk) = (Sha256::new(), given.reopen()?, vec![0; 64 << 10]);
            while let length @ 1.. = content.read(&mut chunk)? {
                hash.update(&chunk[..length]);
            }
            let pointer = Pointer { oid: hex::encode(hash.finalize()), size };
            if find(&pointer).is_none() {
                if is_in_index_whole(path, given.path()) {
                    return Ok(Box::new(given.reopen()?));
                }
                given.as_file().sync_all()?;
                given.persist(own_folder().join(&pointer.oid))?;
            }
            Ok(Box::new(io::Cursor::new(pointer.to_string())))
        }
        _ => Ok(Box::new(given.reopen()?)),
    }
}

/// Such as a file that was committed before LFS was set up for its kind. It is not changed, so it stays as it is.
fn is_in_index_whole(path: &[u8], content: &Path) -> bool {
    let git = |args: &[&OsStr]| {
        let output =
            Command::new(format!("{}/bin/git", layout::TOOLS)).args(args).stdin(Stdio::null()).output().ok()?;
        output.status.success().then_some(output.stdout)
    };
    let indexed = git(&["rev-parse".as_ref(), OsStr::from_bytes(&[b":0:", path].concat())]);
    indexed.is_some() && indexed == git(&["hash-object".as_ref(), "--no-filters".as_ref(), content.as_ref()])
}
