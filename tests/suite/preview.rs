//! `stepmark serve`, asked over HTTP.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::site::*;
use crate::support::*;

const FILE: &str = "content/basics/first.md";
const PAGE: &str = "/scenarios/first/index.html";

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn of(site: &Site) -> Server {
        Server::start(site.command(&["serve", "--port", "0"]))
    }

    fn start(mut command: Command) -> Server {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line =
            BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Server { address: line.split('/').nth(2).unwrap().to_owned(), process }
    }

    fn ask(&self, path: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        String::from_utf8_lossy(&answer).into_owned()
    }

    fn get(&self, path: &str) -> String {
        self.ask(path, &self.address)
    }

    #[track_caller]
    fn comes_to_show(&self, path: &str, phrase: &str) {
        let start = Instant::now();
        while !self.get(path).contains(phrase) {
            assert!(start.elapsed() < Duration::from_secs(60), "{path} never has {phrase:?}");
            std::thread::sleep(Duration::from_millis(30));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn it_serves_the_site_on_loopback_and_nothing_else() {
    let site = Site::with(&lesson().replace("title = 'Test'", "title = 'Test'\ndraft = true"));
    site.write("secret.txt", "secret");
    let server = Server::of(&site);
    assert!(server.address.starts_with("127.0.0.1:"));
    assert_has(&server.get("/scenarios/first/"), &["200 OK", "text/html", "Another send"]);
    assert_has(&server.get("/embed/first?step=2"), &["302", "Location: /embed/first/?step=2"]);
    assert_has(&server.get("/scenarios/first/trace.json"), &["application/json"]);
    let outside = site.path("secret.txt").display().to_string();
    for path in [
        "/secret.txt",
        "/../secret.txt",
        "/css/%2e%2e/%2e%2e/secret.txt",
        "/media/../secret.txt",
        "/stepmark.toml",
        "/media/basics/first.md",
        &outside,
    ] {
        assert_has(&server.get(path), &["404 Not Found"]);
    }
    assert_has(&server.ask(PAGE, "elsewhere.test"), &["403"]);
    assert!(!site.path("public").exists());
    let port = server.address.rsplit(':').next().unwrap();
    site.fails(&["serve", "--port", port], &["cannot listen", "--port"]);
}

#[test]
fn connections_that_stay_open_hold_up_no_others() {
    let site = Site::with(&lesson());
    let server = Server::of(&site);
    let send = |stream: &mut TcpStream, path: &str| {
        write!(stream, "HEAD {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    };
    let status = |stream: &TcpStream| {
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let lines = BufReader::new(stream).lines().map(Result::unwrap);
        Vec::from_iter(lines.take_while(|line| !line.is_empty())).remove(0)
    };
    let connect = |_| TcpStream::connect(&server.address).unwrap();
    let mut burst = Vec::from_iter((0..24).map(connect));
    let edition = server.get("/.preview/edition");
    let mut waiting = burst.pop().unwrap();
    send(&mut waiting, &format!("/.preview/edition?after={}", edition.lines().last().unwrap()));
    for _ in 0..2 {
        burst.iter_mut().for_each(|stream| send(stream, "/css/base.css"));
        burst.iter().for_each(|stream| assert_eq!(status(stream), "HTTP/1.1 200 OK"));
    }
    site.write(FILE, lesson().replace("A send", "Saved anew"));
    assert_eq!(status(&waiting), "HTTP/1.1 200 OK");
    assert_ne!(server.get("/.preview/edition").lines().last(), edition.lines().last());
}

#[test]
fn it_starts_on_a_broken_site_and_recovers() {
    let site = Site::with(&lesson().replace("hw=1", "hw=9"));
    let server = Server::of(&site);
    assert_has(&server.get(PAGE), &["500", "first.md:9:17", "reload.js"]);
    site.write(FILE, lesson());
    server.comes_to_show(PAGE, "200 OK");
}

#[test]
fn it_notices_a_save_by_rename_among_an_editors_files() {
    let site = Site::with(&lesson());
    let server = Server::of(&site);
    for name in ["4913", ".first.md.swp", "first.md~"] {
        site.write(&format!("content/basics/{name}"), "litter");
        fs::remove_file(site.path(&format!("content/basics/{name}"))).unwrap();
    }
    fs::rename(site.path(FILE), site.path("content/basics/first.md~")).unwrap();
    site.write("content/basics/.saving", lesson().replace("A send", "Saved anew"));
    fs::rename(site.path("content/basics/.saving"), site.path(FILE)).unwrap();
    server.comes_to_show(PAGE, "Saved anew");
}

#[test]
fn it_follows_new_folders_the_configuration_and_links_between_files() {
    let site = Site::with(&lesson());
    let server = Server::of(&site);
    site.write("static/extra.txt", "one");
    server.comes_to_show("/extra.txt", "\r\n\r\none");
    site.write("static/extra.txt", "two");
    server.comes_to_show("/extra.txt", "\r\n\r\ntwo");
    site.write("stepmark.toml", "title = 'Renamed site'");
    server.comes_to_show(PAGE, "Renamed site");
    site.write("content/more/second.md", lesson() + "[First](../basics/first.md#send)");
    server.comes_to_show("/index.html", "scenarios/second/");
    site.write(FILE, lesson().replace("{#send}", "{#moved}"));
    server.comes_to_show(PAGE, "unknown anchor `send`");
}

#[test]
fn it_follows_a_site_whose_folder_is_replaced() {
    let around = Site::empty();
    let make = |folder: &str, title: &str| {
        around.write(&format!("{folder}/{FILE}"), lesson().replace("A send", title));
    };
    make("outer/site", "At first");
    // From beside the folder, and from inside it.
    let servers = [("", "outer/site"), ("outer/site", ".")].map(|(from, site)| {
        let mut command = around.command(&["serve", site, "--port", "0"]);
        command.current_dir(around.path(from));
        Server::start(command)
    });
    let all_show = |phrase| servers.iter().for_each(|server| server.comes_to_show(PAGE, phrase));

    for (replaced, inside) in [("outer/site", ""), ("outer", "/site")] {
        make(&format!("next{inside}"), "Moved in");
        fs::rename(around.path(replaced), around.path("earlier")).unwrap();
        fs::rename(around.path("next"), around.path(replaced)).unwrap();
        all_show("Moved in");
        make("outer/site", "Saved there");
        all_show("Saved there");
        fs::remove_dir_all(around.path("earlier")).unwrap();
    }

    fs::remove_dir_all(around.path("outer/site")).unwrap();
    all_show("The site has errors");
    make("outer/site", "Made again");
    all_show("Made again");
    make("outer/site", "Saved again");
    all_show("Saved again");
}
