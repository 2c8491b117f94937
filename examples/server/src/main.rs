//! An HTTP service that limits each client, drops repeated request ids, and serves the last minute's
//! distinct users, top paths and latency quantiles at `/metrics`. The sketches are in `sketches.rs`.

mod clock;
mod metrics;
mod reporter;
mod routes;
mod sketches;
mod state;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context, Result, ensure};
use axum::Router;
use tokio::sync::oneshot;

use sketches::{History, Live};

const USAGE: &str = "usage: server [PORT [STATE_FILE]], by default 3000 and server.state";
/// How long requests in progress get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(2);
const MAX_WAITING_SCRAPES: usize = 64;

fn main() -> Result<()> {
    let mut arguments = env::args_os().skip(1);
    let port = arguments.next().unwrap_or("3000".into());
    let port: u16 = port.to_string_lossy().parse().context(USAGE)?;
    let path = PathBuf::from(arguments.next().unwrap_or("server.state".into()));
    ensure!(arguments.next().is_none(), USAGE);

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}"))?;
    let (live, mut history) = (Arc::new(Live::new()?), Box::<History>::default());
    state::restore(&path, &live, &mut history)?;
    // Shutdown would be too late to find out that the file cannot be written.
    state::save(&path, &live, &history)?;

    let (scrapes, asked) = mpsc::sync_channel(MAX_WAITING_SCRAPES);
    let served = thread::scope(|scope| {
        scope.spawn(|| reporter::run(&live, &mut history, asked));
        serve(listener, routes::router(Arc::clone(&live), scrapes))
    });
    state::save(&path, &live, &history)?;
    Ok(served?)
}

/// Serves until it is told to stop. No task outlives this call, so the reporter then ends too.
#[tokio::main]
async fn serve(listener: TcpListener, router: Router) -> io::Result<()> {
    let told_to_stop = stop_signal()?;
    listener.set_nonblocking(true)?;
    println!("listening on http://{}", listener.local_addr()?);

    let (stop, stopping) = oneshot::channel::<()>();
    let service = router.into_make_service_with_connect_info::<SocketAddr>();
    let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, service)
        .with_graceful_shutdown(async { _ = stopping.await });
    let server = tokio::spawn(server.into_future());
    told_to_stop.await;
    drop(stop);
    // A stalled client must not keep the state from being saved.
    _ = tokio::time::timeout(GRACE, server).await;
    Ok(())
}

/// Ctrl-C, or what a service manager sends.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}
