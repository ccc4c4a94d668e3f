//! The preview's answer to one request. It has the site's output to give, and never reads a path.

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HOST, LOCATION};
use hyper::{Method, Request, Response, StatusCode, Uri, http};
use percent_encoding::percent_decode_str;
use tokio::sync::watch::Receiver;

use super::Edition;
use crate::stage::markup::escape;

/// Where the preview's own files are. No site has a name with a dot in front.
const OWN: &str = "/.preview/";
const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain";

type Answer = http::Result<Response<Full<Bytes>>>;

fn head(status: StatusCode) -> http::response::Builder {
    Response::builder().status(status).header(CACHE_CONTROL, "no-store")
}

fn answer(status: StatusCode, kind: &str, body: impl Into<Bytes>) -> Answer {
    head(status).header(CONTENT_TYPE, kind).body(Full::new(body.into()))
}

fn found(kind: &str, body: impl Into<Bytes>) -> Answer {
    answer(StatusCode::OK, kind, body)
}

pub async fn to(request: Request<Incoming>, mut editions: Receiver<Edition>) -> Answer {
    if !is_for_loopback(&request) {
        let why = "The preview answers only to localhost and 127.0.0.1.\n";
        return answer(StatusCode::FORBIDDEN, TEXT, why);
    }
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return answer(StatusCode::METHOD_NOT_ALLOWED, TEXT, "The preview can only be read.\n");
    }
    let address = request.uri().clone();
    match address.path().strip_prefix(OWN) {
        Some("reload.js") => found("text/javascript", include_str!("reload.js")),
        Some("errors.css") => found("text/css", include_str!("errors.css")),
        // A page's question stays open until there is another edition than its own.
        Some("edition") => {
            let known = address.query().and_then(|query| query.strip_prefix("after="));
            _ = editions.wait_for(|edition| known != Some(&edition.name)).await;
            found(TEXT, editions.borrow().name.clone())
        }
        _ => {
            let edition = editions.borrow().clone();
            // Making a file can mean playing a scenario, which must not hold up other requests.
            let made = tokio::task::spawn_blocking(move || file(&address, &edition)).await;
            made.unwrap_or_else(|error| {
                answer(StatusCode::INTERNAL_SERVER_ERROR, TEXT, error.to_string())
            })
        }
    }
}

/// Another site could point its own name at 127.0.0.1, and read drafts through the author's browser.
fn is_for_loopback(request: &Request<Incoming>) -> bool {
    request.headers().get(HOST).is_none_or(|host| {
        let name = host.to_str().unwrap_or_default().split(':').next();
        matches!(name, Some("localhost" | "127.0.0.1"))
    })
}

fn file(address: &Uri, Edition { name, preview }: &Edition) -> Answer {
    let written = address.path();
    let mut path = percent_decode_str(written.strip_prefix('/').unwrap_or(written))
        .decode_utf8_lossy()
        .into_owned();
    if path.is_empty() || path.ends_with('/') {
        path += "index.html";
    }
    let page = |status: StatusCode, html: Vec<u8>| {
        let facts = format!("data-edition=\"{name}\" data-status=\"{}\"", status.as_u16());
        let script = format!("<script src=\"{OWN}reload.js\" {facts}></script>\n");
        answer(status, HTML, [html, script.into_bytes()].concat())
    };
    let is_page = path.ends_with(".html") && !path.ends_with(".offline.html");
    if let Some(report) = preview.errors().filter(|_| is_page) {
        let html = include_str!("errors.html").replacen("REPORT", &escape(report), 1);
        return page(StatusCode::INTERNAL_SERVER_ERROR, html.into_bytes());
    }
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    match preview.file(&path) {
        Some(body) if is_page => page(StatusCode::OK, body),
        Some(body) if kind.type_() == "text" => found(&format!("{kind}; charset=utf-8"), body),
        Some(body) => found(kind.as_ref(), body),
        None if preview.file(&format!("{path}/index.html")).is_some() => {
            let query = address.query().map(|query| format!("?{query}")).unwrap_or_default();
            let folder = format!("{written}/{query}");
            head(StatusCode::FOUND).header(LOCATION, folder).body(Full::default())
        }
        None => page(StatusCode::NOT_FOUND, preview.not_found()),
    }
}
