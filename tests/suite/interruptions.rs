//! A build that is killed, or runs out of room, harms nothing that the next cannot mend.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::site::*;

fn edition(site: &Site, name: &str) {
    _ = std::fs::remove_dir_all(site.path("content"));
    (0..4).for_each(|nth| site.write(&format!("content/basics/{name}-{nth}.md"), lesson()));
}

fn clean_build(name: &str) -> Files {
    let site = Site::of(&[]);
    edition(&site, name);
    site.build()
}

#[test]
fn the_build_after_a_killed_one_equals_a_clean_one() {
    const KILLS: u32 = 8;
    let (site, start) = (Site::of(&[]), Instant::now());
    let expected = ["old", "new"].map(|name| (name, clean_build(name)));
    let duration = start.elapsed() / 2;
    for (kill, (name, files)) in (1..=KILLS).zip(expected.iter().cycle()) {
        edition(&site, "killed");
        let sources = files_in(&site.path("content"));
        let mut build = site.command(&["build"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * kill / KILLS);
        _ = build.kill();
        build.wait().unwrap();
        assert_same_files(&files_in(&site.path("content")), &sources);
        edition(&site, name);
        assert_same_files(&site.build(), files);
    }
}

#[test]
fn so_does_the_one_after_a_kill_while_files_move_into_place() {
    let site = Site::of(&[]);
    edition(&site, "old");
    let manifest = site.build()[".stepmark-files"].clone();
    site.write(
        "public/.stepmark-files",
        manifest + "scenarios/half/index.html\nscenarios/never/index.html\n",
    );
    site.write("public/scenarios/half/index.html", "moved");
    site.write("public/.stepmark-files.stage/scenarios/never/index.html", "not moved");
    std::fs::remove_file(site.path("public/index.html")).unwrap();
    assert_same_files(&site.build(), &clean_build("old"));
}

/// A cap on the size of files fails a write as a full disk does, and needs no privileges.
#[cfg(unix)]
#[test]
fn without_room_the_last_good_site_stays() {
    let site = Site::of(&[]);
    edition(&site, "old");
    let good = site.build();
    edition(&site, "new");
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" build";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_stepmark")])
        .current_dir(site.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("free space"));
    assert_same_files(&site.output(), &good);
    assert_same_files(&site.build(), &clean_build("new"));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_output_leads_no_build_into_the_sources() {
    let site = Site::of(&[]);
    edition(&site, "old");
    site.build();
    site.write("mine/old-0/index.html", "mine");
    std::fs::remove_dir_all(site.path("public/embed")).unwrap();
    std::os::unix::fs::symlink(site.path("mine"), site.path("public/embed")).unwrap();
    edition(&site, "new");
    site.fails(&["build"], &["embed is in the way"]);
    assert_eq!(files_in(&site.path("mine"))["old-0/index.html"], "mine");
}
