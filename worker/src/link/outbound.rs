//! Loopback ports that lead to the control plane's outbound proxy.

use std::net::Ipv4Addr;

use anyhow::{Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use toyon_proto::layout;
use toyon_proto::link::Empty;
use toyon_proto::link::open::Purpose;

use super::Link;

pub async fn serve_outbound(link: &Link) -> Result<()> {
    // Clients skip the proxy for loopback addresses, so these get a port of their own.
    for destination in std::env::var(layout::FORWARDS_VARIABLE).unwrap_or_default().split_whitespace() {
        match TcpListener::bind(destination).await {
            Ok(listener) => drop(tokio::spawn(serve(link.clone(), listener, Some(destination.into())))),
            Err(error) => eprintln!("{destination} is not forwarded: {error}"),
        }
    }
    serve(link.clone(), TcpListener::bind((Ipv4Addr::LOCALHOST, layout::OUTBOUND_PORT)).await?, None).await
}

async fn serve(link: Link, listener: TcpListener, destination: Option<String>) -> Result<()> {
    loop {
        tokio::spawn(relay(link.clone(), super::accept(&listener).await, destination.clone()));
    }
}

/// Without a `destination`, the client speaks to the proxy itself.
async fn relay(link: Link, mut client: TcpStream, destination: Option<String>) -> Result<()> {
    let mut proxy = BufReader::new(link.dial(Purpose::Outbound(Empty {})).await);
    if let Some(destination) = destination {
        proxy.write_all(format!("CONNECT {destination} HTTP/1.1\r\n\r\n").as_bytes()).await?;
        let mut head = String::new();
        while proxy.read_line(&mut head).await? > "\r\n".len() {}
        ensure!(head.starts_with("HTTP/1.1 200"), "{destination} refused");
    }
    tokio::io::copy_bidirectional(&mut client, &mut proxy).await?;
    Ok(())
}
