//! Pictures as PNG, in fonts that are built in so that every machine draws the same bytes.

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver, Options, Resolvers, Tree};
use skrifa::{FontRef, MetadataProvider};

use crate::diagnostic::{Diagnostic, Diagnostics, Report, Source};
use crate::kafka::words;
use crate::small::SmallSet;
use crate::stage::Size;

/// The size that sites ask of a social card.
pub const CARD: (u32, u32) = (1200, 630);
/// Twice a picture's own width, for sharp screens.
pub const SHARP: u32 = 1440;

/// By which an export knows an earlier one.
pub const MARK: &str = "Exported by Stepmark";

struct Fonts;

impl Fonts {
    const SANS: FontKey = FontKey(0);
    const SERIF: FontKey = FontKey(1);
    const MONO: FontKey = FontKey(2);
    const MONO_BOLD: FontKey = FontKey(3);
    /// Has more scripts and signs than the others.
    const FALLBACK: FontKey = FontKey(4);
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(match font.families().last() {
            Some(FontFamily::Serif) => Fonts::SERIF,
            Some(FontFamily::Monospace) if font.weight() > 500 => Fonts::MONO_BOLD,
            Some(FontFamily::Monospace) => Fonts::MONO,
            _ => Fonts::SANS,
        })
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        Some(Fonts::FALLBACK)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let file = match key {
            Fonts::SANS => damascene_fonts_inter::INTER_VARIABLE,
            Fonts::SERIF => dejavu::serif_condensed::regular(),
            Fonts::MONO => dejavu::sans_mono::regular(),
            Fonts::MONO_BOLD => dejavu::sans_mono::bold(),
            _ => dejavu::sans::regular(),
        };
        Some(FontData::new(file, 0))
    }
}

/// The letters of a text that would be drawn as boxes.
pub fn missing_letters(text: &str) -> SmallSet<char> {
    let fonts = [dejavu::sans::regular(), damascene_fonts_inter::INTER_VARIABLE];
    let maps = fonts.map(|file| FontRef::new(file).expect("a built-in font is whole").charmap());
    let is_drawn = |letter: &char| {
        let is_selector = ('\u{fe00}'..='\u{fe0f}').contains(letter);
        letter.is_ascii() || is_selector || maps.iter().any(|map| map.map(*letter).is_some())
    };
    text.chars().filter(|letter| !is_drawn(letter)).collect()
}

/// Warns of the letters of a picture that the fonts lack, where the first stands in its source.
pub fn check_letters(svg: &str, source: &Source, remedy: &str) -> Report {
    let (missing, mut found) = (missing_letters(svg), Diagnostics::default());
    if !missing.is_empty() {
        let first = source.text.char_indices().find(|(_, letter)| missing.contains(letter));
        let span = first.map(|(at, letter)| at..at + letter.len_utf8()).unwrap_or_default();
        let message = format!("a PNG shows boxes for {}", words::list(&missing));
        let hint = format!("the built-in fonts lack them; {remedy}");
        found.push(Diagnostic::warning(span.into(), message).hint(hint));
    }
    Report::of(source, found)
}

/// Whether a file starts as `png` at `SHARP` writes one: that wide, with alpha and no metadata.
pub fn is_sharp_picture(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG")
        && bytes.get(16..20) == Some(&SHARP.to_be_bytes())
        && bytes.get(24..26) == Some(&[8, 6])
        && bytes.get(37..41) == Some(b"IDAT")
}

fn failed(why: impl std::fmt::Display) -> Report {
    Report::failure(
        format!("cannot draw a picture: {why}"),
        "check the colours in `static/css`, if the site has its own",
    )
}

/// Without a height, it keeps its proportions.
fn draw(
    svg: &str,
    width: u32,
    height: Option<u32>,
    ground: Option<Color>,
) -> Result<Pixmap, Report> {
    let resolvers = Resolvers { font: &Fonts, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(failed)?;
    let scale = width as f32 / tree.size().width();
    let height = height.unwrap_or((tree.size().height() * scale).round() as u32);
    let mut pixels = Pixmap::new(width, height).ok_or_else(|| failed("it is too large"))?;
    ground.into_iter().for_each(|colour| pixels.fill(colour));
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(pixels)
}

pub fn png(svg: &str, width: u32) -> Result<Vec<u8>, Report> {
    draw(svg, width, None, None)?.encode_png().map_err(failed)
}

/// A site has one for each run, and trying every filter on every row would take a third of its build.
pub fn card(svg: &str) -> Result<Vec<u8>, Report> {
    // On a solid ground, no pixel has to be divided by its alpha.
    let (pixels, mut bytes) = (draw(svg, CARD.0, None, Some(Color::WHITE))?, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.write_header().and_then(|mut it| it.write_image_data(pixels.data())).map_err(failed)?;
    Ok(bytes)
}

/// Of any size, so it says in a text chunk whose it is.
pub fn marked_png(svg: &str, size: Size) -> Result<Vec<u8>, Report> {
    let mut png = draw(svg, size.width.into(), Some(size.height.into()), None)?
        .encode_png()
        .map_err(failed)?;
    let text = format!("tEXtSoftware\0{MARK}").into_bytes();
    let chunk =
        [&(text.len() as u32 - 4).to_be_bytes(), &*text, &crc32fast::hash(&text).to_be_bytes()]
            .concat();
    // The closing chunk takes twelve bytes.
    let end = png.len() - 12;
    png.splice(end..end, chunk);
    Ok(png)
}

/// The red, green and blue of each pixel, row by row.
pub fn colours(svg: &str, size: Size) -> Result<Vec<[u8; 3]>, Report> {
    let pixels = draw(svg, size.width.into(), Some(size.height.into()), None)?;
    Ok(pixels
        .data()
        .as_chunks::<4>()
        .0
        .iter()
        .map(|[red, green, blue, _]| [*red, *green, *blue])
        .collect())
}
