//! A run or a step as a GIF, in which each frame holds only what has changed.

use std::collections::HashMap;

use gif::{AnyExtension, DisposalMethod, Encoder, Extension, Frame, Repeat};
use rayon::prelude::*;

use super::request::{Export, USE_SVG};
use crate::diagnostic::Report;
use crate::site::project::Project;
use crate::site::raster;
use crate::stage::{Film, Size};
use crate::walkthrough::Walkthrough;

const USUAL: Size = Size { width: 1280, height: 720 };
/// How long a step rests, and the last one before the film starts again, in hundredths of a second.
const REST: u16 = 300;
const LAST_REST: u16 = 450;
/// The place in the palette that lets the frame before show.
const CLEAR: u8 = 255;
/// The palette comes from no more steps.
const SAMPLED: usize = 8;

type Colour = [u8; 3];

pub fn write(
    project: &Project,
    walkthrough: &Walkthrough,
    request: &Export,
    report: &mut Report,
) -> Result<Vec<u8>, Report> {
    let (index, step) =
        walkthrough.find_step(request.variant.as_deref(), request.step.as_deref())?;
    let (run, size) = (&walkthrough.scenario.runs[index], request.size.unwrap_or(USUAL));
    let steps = if request.step.is_some() { step..step + 1 } else { 0..run.steps.len() };
    let (title, paint) = (walkthrough.title_of(run), project.theme.paint(request.scheme));
    let films =
        Vec::from_iter(steps.map(|nth| walkthrough.scene(index, nth).film(size, title, &paint)));
    let rests = String::from_iter(films.iter().map(|film| &*film.rest));
    report.append(raster::check_letters(&rests, &walkthrough.source, USE_SVG));

    let sample = films.par_iter().step_by(films.len().div_ceil(SAMPLED));
    let sample =
        sample.map(|film| raster::colours(&film.rest, size)).collect::<Result<Vec<_>, _>>()?;
    let palette = palette(&sample);
    let failed =
        |error| Report::failure(format!("cannot write the GIF: {error}"), "please report this");
    // Its length decides how many colours a frame may name, so it is filled up.
    let mut table = palette.concat();
    table.resize(3 * 256, 0);
    let mut encoder = Encoder::new(Vec::new(), size.width, size.height, &table).map_err(failed)?;
    encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
    encoder
        .write_raw_extension(AnyExtension::from(Extension::Comment), &[raster::MARK.as_bytes()])
        .map_err(failed)?;
    let mut shown = vec![CLEAR; usize::from(size.width) * usize::from(size.height)];
    for (nth, Film { motion, rest }) in films.iter().enumerate() {
        let pause = if nth + 1 == films.len() { LAST_REST } else { REST };
        let timed = Vec::from_iter(
            motion.iter().map(|svg| (svg, Film::FRAME as u16 / 10)).chain([(rest, pause)]),
        );
        for some in timed.chunks(2 * rayon::current_num_threads()) {
            let draw = |(svg, delay): &(&String, u16)| {
                Ok((indexed(&raster::colours(svg, size)?, &palette), *delay))
            };
            for (pixels, delay) in some.par_iter().map(draw).collect::<Result<Vec<_>, Report>>()? {
                encoder
                    .write_frame(&Frame { delay, ..change(&shown, &pixels, size) })
                    .map_err(failed)?;
                shown = pixels;
            }
        }
    }
    encoder.into_inner().map_err(failed)
}

fn distance(one: Colour, other: Colour) -> u32 {
    one.iter().zip(other).map(|(own, other)| u32::from(own.abs_diff(other)).pow(2)).sum()
}

/// The commonest colours, so that flat areas keep theirs exactly. Near twins would crowd out the rare ones.
fn palette(pictures: &[Vec<Colour>]) -> Vec<Colour> {
    let mut counts: HashMap<Colour, usize> = HashMap::new();
    for run in pictures.iter().flat_map(|pixels| pixels.chunk_by(PartialEq::eq)) {
        *counts.entry(run[0]).or_default() += run.len();
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_by_key(|(colour, count)| (std::cmp::Reverse(*count), *colour));
    let mut chosen: Vec<Colour> = Vec::new();
    for (colour, _) in ranked {
        if chosen.len() < usize::from(CLEAR)
            && chosen.iter().all(|other| distance(colour, *other) > 80)
        {
            chosen.push(colour);
        }
    }
    chosen
}

/// Each pixel as the place of the nearest colour.
fn indexed(pixels: &[Colour], palette: &[Colour]) -> Vec<u8> {
    let (mut known, mut places) = (HashMap::new(), Vec::with_capacity(pixels.len()));
    for run in pixels.chunk_by(PartialEq::eq) {
        let nearest = || {
            (0..palette.len()).min_by_key(|nth| distance(run[0], palette[*nth])).unwrap_or(0) as u8
        };
        places.resize(places.len() + run.len(), *known.entry(run[0]).or_insert_with(nearest));
    }
    places
}

/// The smallest frame that makes `new` of `old`.
fn change(old: &[u8], new: &[u8], size: Size) -> Frame<'static> {
    let rows = Vec::from_iter(old.chunks(size.width.into()).zip(new.chunks(size.width.into())));
    let differs = |(old, new): &(&[u8], &[u8])| old != new;
    let (top, bottom) =
        (rows.iter().position(differs).unwrap_or(0), rows.iter().rposition(differs).unwrap_or(0));
    let pairs = || rows[top..=bottom].iter().map(|(old, new)| old.iter().zip(*new));
    let left =
        pairs().filter_map(|mut row| row.position(|(old, new)| old != new)).min().unwrap_or(0);
    let right =
        pairs().filter_map(|mut row| row.rposition(|(old, new)| old != new)).max().unwrap_or(0);
    let pixels = pairs().flat_map(|row| row.take(right + 1).skip(left));
    Frame {
        left: left as u16,
        top: top as u16,
        width: (right + 1 - left) as u16,
        height: (bottom + 1 - top) as u16,
        buffer: pixels.map(|(old, new)| if old == new { CLEAR } else { *new }).collect(),
        transparent: Some(CLEAR),
        dispose: DisposalMethod::Keep,
        ..Frame::default()
    }
}
