//! A message's text and files, as ACP's content.

use std::path::Path;

use agent_client_protocol::v1::schema::{ContentBlock, ImageContent};
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use toyon_proto::link::open::Purpose;
use toyon_proto::link::{Attachment, Outcome, Prompt, read_frame};

use crate::link::Link;

/// Providers take an image of up to 5 MB as base64. The agent can still read a larger one from its path.
const MAX_SHOWN_IMAGE_BYTES: u64 = 3_750_000;

pub async fn content(link: &Link, prompt: &Prompt, takes_images: bool) -> Result<Vec<ContentBlock>> {
    let mut blocks = vec![prompt.text.clone().into()];
    for file in &prompt.attachments {
        let size =
            download(link, file).await.with_context(|| format!("{} did not arrive. Send it again", file.path))?;
        if takes_images && file.media_type.starts_with("image/") && size <= MAX_SHOWN_IMAGE_BYTES {
            let data = BASE64_STANDARD.encode(tokio::fs::read(&file.path).await?);
            blocks.push(ContentBlock::Image(ImageContent::new(data, &file.media_type)));
        }
    }
    Ok(blocks)
}

async fn download(link: &Link, file: &Attachment) -> Result<u64> {
    tokio::fs::create_dir_all(Path::new(&file.path).parent().context("no folder")?).await?;
    // A restart of the control plane cuts it short.
    for _ in 0..3 {
        let mut stream = link.dial(Purpose::Attachment(file.id.clone())).await;
        let Ok(Outcome { error }) = read_frame(&mut stream).await else { continue };
        ensure!(error.is_empty(), error);
        if tokio::io::copy(&mut stream, &mut tokio::fs::File::create(&file.path).await?).await? == file.size {
            return Ok(file.size);
        }
    }
    anyhow::bail!("the connection was cut")
}
