//! Exports for slides and posts: GIFs, pictures of a given size, and Markdown without scripts.

use std::fs;

use crate::site::{Site, lesson};
use crate::support::*;

const FILE: &str = "content/basics/first.md";

fn export(site: &Site, format: &str, more: &[&str]) -> Vec<u8> {
    let out = format!("out.{format}");
    site.succeeds(&[&["export", FILE, "--format", format, "--out", &out], more].concat());
    fs::read(site.path(&out)).unwrap()
}

/// What the screen shows after each frame, and for how long.
fn watch(gif: &[u8]) -> Vec<(Vec<u8>, u16)> {
    let mut decoder = gif::DecodeOptions::new().read_info(gif).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (320, 180));
    let (palette, mut screen, mut seen) =
        (decoder.global_palette().unwrap().to_vec(), vec![0; 320 * 180 * 3], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (nth, colour) in
            frame.buffer.iter().enumerate().filter(|(_, it)| Some(**it) != frame.transparent)
        {
            let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
            let at = 3 * ((top + nth / width) * 320 + left + nth % width);
            screen[at..at + 3].copy_from_slice(&palette[3 * usize::from(*colour)..][..3]);
        }
        seen.push((screen.clone(), frame.delay));
    }
    seen
}

#[test]
fn a_gif_moves_and_then_rests_on_each_step() {
    let site = Site::with(&lesson().replace("shop send orders b", "wait 1s\nshop send orders b"));
    for picture in ["map", "log", "timeline"] {
        let frames =
            watch(&export(&site, "gif", &["--size", "320x180", "--show", picture, "--step", "2"]));
        let mut screens = Vec::from_iter(frames.iter().map(|(screen, _)| screen));
        screens.dedup();
        assert!(screens.len() > 5, "the {picture} moves");
        assert_eq!(frames.iter().filter(|(_, delay)| *delay > 100).count(), 1);
        assert_eq!(screens[screens.len() - 1][..3], [255; 3], "the ground keeps its colour");
    }
    let frames = watch(&export(&site, "gif", &["--size", "320x180"]));
    assert_eq!(frames.iter().filter(|(_, delay)| *delay > 100).count(), 2);
}

#[test]
fn a_png_has_exactly_the_size_asked_for_and_replaces_an_earlier_one() {
    let site = Site::with(&lesson());
    for (width, height) in [(400u32, 225u32), (201, 640)] {
        let png = export(&site, "png", &["--size", &format!("{width}x{height}")]);
        assert_eq!(png[16..24], [width.to_be_bytes(), height.to_be_bytes()].concat());
        assert!(png.ends_with(b"IEND\xae\x42\x60\x82"));
    }
}

#[test]
fn markdown_can_do_without_its_scripts() {
    let site = Site::with(&lesson());
    let text = String::from_utf8(export(&site, "md", &["--no-scripts"])).unwrap();
    assert_has(&text, &["Step 1: A send", "out-pictures/send.png"]);
    assert_lacks(&text, &["shop send orders", "```"]);
}

#[test]
fn a_flag_for_another_format_is_refused() {
    let site = Site::with(&lesson());
    for (format, flag, phrase) in [
        ("svg", "--size=640x360", "`--size` needs"),
        ("png", "--size=640", "1280x720"),
        ("gif", "--size=9000x9000", "4096"),
        ("gif", "--panels", "`--panels`"),
        ("html", "--no-scripts", "`--format md`"),
    ] {
        let outcome = site.run(&["export", FILE, "--format", format, "--out", "out", flag]);
        assert_eq!(outcome.status, Some(2));
        assert_has(&outcome.err, &[phrase]);
    }
}
