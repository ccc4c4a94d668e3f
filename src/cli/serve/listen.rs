//! The preview's socket, on loopback only.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch::Receiver;

use super::{Edition, respond};

pub struct Listener {
    pub address: SocketAddr,
    socket: TcpListener,
    runtime: Runtime,
}

impl Listener {
    pub fn bind(port: u16) -> io::Result<Listener> {
        let runtime = Builder::new_current_thread().enable_io().build()?;
        let socket = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port)))?;
        Ok(Listener { address: socket.local_addr()?, socket, runtime })
    }

    /// Answers from the latest edition, until the process ends.
    pub fn run(self, editions: &Receiver<Edition>) {
        self.runtime.block_on(async {
            loop {
                // A browser that has gone is no fault, here or while it is answered.
                let Ok((stream, _)) = self.socket.accept().await else { continue };
                let editions = editions.clone();
                let service = service_fn(move |request| respond::to(request, editions.clone()));
                tokio::spawn(
                    http1::Builder::new()
                        .title_case_headers(true)
                        .serve_connection(TokioIo::new(stream), service),
                );
            }
        })
    }
}
