//! From each of our scenarios' saves to the arrival of its new page, asked for as a browser does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::{STEPMARK, sites};

fn get(address: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer.split_once("\r\n\r\n").unwrap().1.to_owned()
}

/// In milliseconds.
pub fn saves(site: &Path) -> Vec<f64> {
    let made = Command::new(STEPMARK).args(["init", "--library"]).arg(site).output().unwrap();
    assert!(made.status.success());
    let mut server = Command::new(STEPMARK)
        .args(["serve", "--port", "0"])
        .arg(site)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = line.split('/').nth(2).unwrap();
    let time = |file: &Path| {
        thread::sleep(Duration::from_millis(250));
        let edition = get(address, "/.preview/edition");
        let start = Instant::now();
        sites::retitle(file, "Saved: ");
        get(address, &format!("/.preview/edition?after={edition}"));
        let slug = file.file_stem().unwrap().display();
        assert!(get(address, &format!("/scenarios/{slug}/index.html")).contains("<h1>Saved: "));
        start.elapsed().as_secs_f64() * 1000.0
    };
    let times = sites::scenarios(&site.join("content")).iter().map(|file| time(file)).collect();
    server.kill().and_then(|()| server.wait()).unwrap();
    times
}
