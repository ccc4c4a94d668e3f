//! Times cold builds beside Hugo's, and a save in the preview: `cargo bench`.
//!
//! Needs `hugo` and GNU `time` on the PATH.

mod hugo;
mod sites;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use sites::Kind;

const STEPMARK: &str = env!("CARGO_BIN_EXE_stepmark");
const ROUNDS: usize = 3;

/// A command that builds a site into the folder that is put after it.
struct Contender {
    name: &'static str,
    words: Vec<String>,
    seconds: Vec<f64>,
    mebibytes: u64,
}

impl Contender {
    fn new(name: &'static str, program: &str, words: [&str; 3]) -> Contender {
        let words = [program].into_iter().chain(words).map(str::to_owned).collect();
        Contender { name, words, seconds: Vec::new(), mebibytes: 0 }
    }

    fn stepmark(name: &'static str, site: &Path) -> Contender {
        Contender::new(name, STEPMARK, ["build", site.to_str().unwrap(), "--out"])
    }

    fn hugo(name: &'static str, site: &Path) -> Contender {
        Contender::new(name, "hugo", ["--source", site.to_str().unwrap(), "--destination"])
    }

    fn build(&mut self, out: &Path) {
        _ = fs::remove_dir_all(out);
        // An earlier build's writes must not be charged to this one.
        Command::new("sync").status().expect("sync runs");
        let start = Instant::now();
        let output = Command::new("time")
            .args(["-f", "%M"])
            .args(&self.words)
            .arg(out)
            .output()
            .expect("GNU time runs");
        self.seconds.push(start.elapsed().as_secs_f64());
        let told = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {told}", self.name);
        self.mebibytes =
            self.mebibytes.max(told.lines().last().unwrap().parse::<u64>().unwrap() / 1024);
    }
}

/// The median, the least and the most.
fn spread(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [values[values.len() / 2], values[0], values[values.len() - 1]]
}

fn compare(scratch: &Path, count: usize) {
    let (out, folder) = (scratch.join("out"), |name: &str| scratch.join(format!("{name}-{count}")));
    let plain = "social-cards = false\ndownloads = false";
    let sites = [
        ("Stepmark", Kind::Distinct, plain),
        ("Stepmark, with recordings", Kind::Recorded, plain),
        ("Stepmark, with social cards", Kind::Distinct, "downloads = false"),
        ("Stepmark, with downloads", Kind::Distinct, "social-cards = false"),
    ];
    let mut contenders = Vec::from(sites.map(|(name, kind, switches)| {
        sites::make(&folder(name), count, kind, switches);
        Contender::stepmark(name, &folder(name))
    }));
    contenders[0].build(&out);
    contenders[0].seconds.clear();
    for (name, as_markdown) in [("Hugo", true), ("Hugo, from finished HTML", false)] {
        let (pages, bytes) = hugo::make(&folder(name), &out, as_markdown);
        println!("{name}: {pages} pages of {} KB on average", bytes / pages / 1000);
        contenders.push(Contender::hugo(name, &folder(name)));
    }
    // Taking turns spreads the machine's moods over all of them.
    (0..ROUNDS).for_each(|_| contenders.iter_mut().for_each(|contender| contender.build(&out)));
    for Contender { name, seconds, mebibytes, .. } in contenders {
        let [median, least, most] = spread(seconds);
        println!(
            "{count:>5}  {name:<28} {median:>6.2} s ({least:.2} to {most:.2})  {mebibytes:>5} MiB"
        );
    }
}

fn get(address: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer.split_once("\r\n\r\n").unwrap().1.to_owned()
}

/// From each of our scenarios' saves to the arrival of its new page, asked for as a browser does.
fn preview(site: &Path) {
    assert!(
        Command::new(STEPMARK)
            .args(["init", "--library"])
            .arg(site)
            .output()
            .unwrap()
            .status
            .success()
    );
    let mut command = Command::new(STEPMARK);
    let mut server = command
        .args(["serve", "--port", "0"])
        .arg(site)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = line.split('/').nth(2).unwrap();
    let time = |file: &Path| {
        thread::sleep(Duration::from_millis(100));
        let (edition, text) =
            (get(address, "/.preview/edition"), fs::read_to_string(file).unwrap());
        let start = Instant::now();
        fs::write(file, text.replacen("title = \"", "title = \"Saved: ", 1)).unwrap();
        get(address, &format!("/.preview/edition?after={edition}"));
        let page =
            get(address, &format!("/scenarios/{}/index.html", file.file_stem().unwrap().display()));
        assert!(page.contains("<h1>Saved: "));
        start.elapsed().as_secs_f64() * 1000.0
    };
    let [median, least, most] =
        spread(sites::scenarios(&site.join("content")).iter().map(|file| time(file)).collect());
    println!("A save shows in the preview after {median:.0} ms ({least:.0} to {most:.0})");
    server.kill().and_then(|()| server.wait()).unwrap();
}

fn main() {
    let version = Command::new("hugo").arg("version").output().expect("hugo is on the PATH");
    print!(
        "{} cores, {}",
        thread::available_parallelism().unwrap(),
        String::from_utf8_lossy(&version.stdout)
    );
    let scratch = tempfile::tempdir().unwrap();
    preview(&scratch.path().join("ours"));
    [100, 1000].into_iter().for_each(|count| compare(scratch.path(), count));
}
