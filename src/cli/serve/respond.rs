//! The preview's answer to one request. It has the site's output to give, and never reads a path.

use std::io::Write;
use std::sync::PoisonError;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tiny_http::{Method, Request, StatusCode};

use super::{Edition, Shared};
use crate::stage::markup::escape;

/// Where the preview's own files are. No site has a name with a dot in front.
const OWN: &str = ".preview/";
/// How long a page's question for a new edition stays open.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const HTML: &str = "text/html; charset=utf-8";

struct Answer {
    status: u16,
    kind: String,
    body: Vec<u8>,
    location: Option<String>,
}

fn answer(status: u16, kind: &str, body: impl Into<Vec<u8>>) -> Answer {
    Answer { status, kind: kind.to_owned(), body: body.into(), location: None }
}

pub fn to(request: Request, shared: &Shared) {
    let Answer { status, kind, body, location } = match request.method() {
        _ if !is_for_loopback(&request) => {
            answer(403, "text/plain", "The preview answers only to localhost and 127.0.0.1.\n")
        }
        Method::Get | Method::Head => get(request.url(), shared),
        _ => answer(405, "text/plain", "The preview can only be read.\n"),
    };
    // The server can leave a burst of connections waiting behind ones that are kept alive, and its own
    // responses cannot ask for a close.
    let location = location.map(|address| format!("Location: {address}\r\n")).unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {status} {}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n{location}Cache-Control: no-store\r\nConnection: close\r\n\r\n",
        StatusCode(status).default_reason_phrase(),
        body.len()
    );
    let body = if *request.method() == Method::Head { &[][..] } else { &body };
    let mut browser = request.into_writer();
    // A browser that has gone is no fault.
    _ = browser.write_all(&[head.as_bytes(), body].concat()).and_then(|()| browser.flush());
}

/// Another site could point its own name at 127.0.0.1, and read drafts through the author's browser.
fn is_for_loopback(request: &Request) -> bool {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    host.is_none_or(|host| {
        matches!(host.value.as_str().split(':').next(), Some("localhost" | "127.0.0.1"))
    })
}

fn get(url: &str, shared: &Shared) -> Answer {
    let (written, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let mut path = percent_decode_str(written.strip_prefix('/').unwrap_or(written))
        .decode_utf8_lossy()
        .into_owned();
    if path.is_empty() || path.ends_with('/') {
        path += "index.html";
    }
    let current = shared.edition.lock().unwrap_or_else(PoisonError::into_inner);
    match path.strip_prefix(OWN) {
        Some("reload.js") => return answer(200, "text/javascript", include_str!("reload.js")),
        Some("errors.css") => return answer(200, "text/css", include_str!("errors.css")),
        Some("edition") => {
            let is_known =
                |edition: &mut Edition| query.strip_prefix("?after=") == Some(&edition.name);
            let waited = shared.changed.wait_timeout_while(current, LONGEST_WAIT, is_known);
            return answer(
                200,
                "text/plain",
                waited.unwrap_or_else(PoisonError::into_inner).0.name.clone(),
            );
        }
        _ => {}
    }
    let Edition { name, preview } = current.clone();
    drop(current);
    let script = format!("<script src=\"/{OWN}reload.js\" data-edition=\"{name}\"></script>\n");
    let is_page = path.ends_with(".html") && !path.ends_with(".offline.html");
    if is_page && preview.report.has_errors() {
        let page = include_str!("errors.html").replacen("REPORT", &escape(&preview.report), 1);
        return answer(500, HTML, page + &script);
    }
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    match preview.file(&path) {
        Some(body) if is_page => answer(200, HTML, [body, script.into_bytes()].concat()),
        Some(body) if kind.type_() == "text" => {
            answer(200, &format!("{kind}; charset=utf-8"), body)
        }
        Some(body) => answer(200, kind.as_ref(), body),
        None if preview.file(&format!("{path}/index.html")).is_some() => {
            Answer { location: Some(format!("{written}/{query}")), ..answer(302, HTML, "") }
        }
        None => answer(404, HTML, [preview.not_found(), script.into_bytes()].concat()),
    }
}
