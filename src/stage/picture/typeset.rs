//! Lays out a panel's HTML as SVG, doing for facts, rows and tables what a browser does on a page.

use roxmltree::{Document, Node};

use super::Band;
use crate::kafka::words;
use crate::stage::grid::Frame;
use crate::stage::markup::escape;
use crate::stage::svg::{Rect, Svg, text_width};

pub const WIDTH: i32 = Frame::WIDE.width;
const LINE: i32 = 19;
const TONES: [&str; 6] = ["now", "open", "done", "loss", "muted", "aside"];

fn parse(html: &str) -> Document<'_> {
    Document::parse(html).expect("the stage writes well-formed markup")
}

fn has(node: Node, class: &str) -> bool {
    node.attribute("class").is_some_and(|classes| classes.split(' ').any(|own| own == class))
}

fn elements<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> + Clone {
    node.children().filter(Node::is_element)
}

fn drawing<'a, 'i>(node: Node<'a, 'i>) -> Option<Node<'a, 'i>> {
    node.descendants().find(|node| has(*node, "diagram"))
}

/// A panel in sentences: its drawings' descriptions, and its other words as they stand.
pub fn describe(html: &str) -> String {
    fn tell(node: Node, told: &mut String) {
        match node.attribute("aria-label") {
            _ if has(node, "narrow") || node.has_attribute("aria-hidden") => {}
            Some(label) => *told += label,
            None if node.is_text() => *told += node.text().unwrap_or_default(),
            None => node.children().for_each(|child| tell(child, told)),
        }
        let ending = match node.tag_name().name() {
            "p" | "dt" | "th" => ": ",
            "dd" | "li" | "tr" | "svg" => ". ",
            "td" => ", ",
            _ => return,
        };
        if !has(node, "glyph") && !told.trim().is_empty() {
            told.truncate(told.trim_end_matches([' ', '.', ',', ':']).len());
            *told += ending;
        }
    }
    let mut told = String::new();
    tell(parse(html).root_element(), &mut told);
    told.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn band(html: &str) -> Band {
    let document = parse(html);
    let mut svg = Svg::default();
    let mut y = 0;
    for block in elements(document.root_element()).filter(|block| !has(*block, "narrow")) {
        let svg = &mut svg;
        y = 6 + match block.tag_name().name() {
            "p" => heading(svg, block, y),
            "dl" => facts(svg, block, y),
            "table" => table(svg, block, y),
            "ul" if has(block, "nodes") => nodes(svg, block, y),
            "ul" if has(block, "clients") => rows(svg, block, y),
            "ul" => run_on(svg, block, y),
            _ => drawing(block).map_or(y, |drawing| insert(svg, drawing, (0, y))),
        };
    }
    Band { svg, height: y - 6 }
}

/// Copies a drawing to a place, and returns where it ends.
fn insert(svg: &mut Svg, drawing: Node, (x, y): (i32, i32)) -> i32 {
    let class = drawing.attribute("class").unwrap_or_default().replace("diagram", "");
    svg.group(&class, &format!(r#" transform="translate({x} {y})""#), |svg| {
        drawing.children().for_each(|part| svg.raw(&part.document().input_text()[part.range()]))
    });
    y + drawing.attribute("height").and_then(|height| height.parse().ok()).unwrap_or(0)
}

/// Text in one style, which stays on one line.
struct Word {
    text: String,
    class: String,
    /// The space before it.
    gap: i32,
}

impl Word {
    fn width(&self) -> i32 {
        match self.class.contains("mono") || self.class.contains("label") {
            true => 8 * self.text.chars().count() as i32,
            false => text_width(&self.text, 12),
        }
    }
}

fn words_of(node: Node) -> Vec<Word> {
    let mut found = Vec::new();
    let mut gap = 0;
    for text in node.descendants().filter(Node::is_text) {
        let class = style(text);
        let is_chip = text.ancestors().any(|element| has(element, "chip"));
        // A page sets a row's remark apart from its news.
        if text.parent().is_some_and(|own| {
            has(own, "aside") && own.parent().is_some_and(|row| has(row, "what"))
        }) {
            gap = 12;
        }
        let whole = text.text().unwrap_or_default();
        let whole = if class.contains("label") { whole.to_uppercase() } else { whole.to_owned() };
        let parts = if is_chip { vec![&*whole] } else { whole.split(' ').collect() };
        for (nth, part) in parts.into_iter().enumerate() {
            gap = if nth > 0 { gap.max(4) } else { gap };
            if !part.is_empty() {
                found.push(Word { text: words::clip(part, 60), class: class.clone(), gap });
                gap = if is_chip || class.contains("label") { 8 } else { 0 };
            }
        }
    }
    found
}

/// A list in one paragraph. A line breaks between two items, if it can.
fn run_on(svg: &mut Svg, list: Node, mut y: i32) -> i32 {
    let width = |words: &[Word]| words.iter().map(|word| word.gap + word.width()).sum::<i32>();
    let mut row = Vec::new();
    for mut words in elements(list).map(words_of) {
        words.iter_mut().take(1).for_each(|first| first.gap = 22);
        if width(&row) + width(&words) > WIDTH + 22 {
            y = flow(svg, &std::mem::take(&mut row), (0, y), WIDTH);
        }
        row.extend(words);
    }
    flow(svg, &row, (0, y), WIDTH)
}

/// The diagram's classes that come nearest to how a page shows this text.
fn style(text: Node) -> String {
    let mut classes: Vec<&&str> = Vec::new();
    for element in text.ancestors().take(3) {
        classes.extend(TONES.iter().filter(|tone| has(element, tone)));
        classes.extend(match element.tag_name().name() {
            "b" => Some(&"name"),
            "code" => Some(&"mono aside"),
            "dt" | "small" => Some(&"aside"),
            _ if has(element, "label") => Some(&"label aside"),
            _ if has(element, "was") => Some(&"mono aside"),
            _ if has(element, "note") && classes.is_empty() => Some(&"aside"),
            _ if has(element, "chip") || has(element, "number") => Some(&"mono"),
            _ => None,
        });
    }
    classes.into_iter().copied().collect::<Vec<_>>().join(" ")
}

/// One line. Its words share an element, so that the viewer's font spaces them.
fn line(svg: &mut Svg, class: &str, words: &[Word], (x, y): (i32, i32)) {
    svg.raw(format!(r#"<text class="{class}" x="{x}" y="{}">"#, y + 13));
    for (nth, Word { text, class, gap }) in words.iter().enumerate() {
        let space = match gap {
            0 => String::new(),
            _ if nth == 0 => String::new(),
            1..=4 => " ".to_owned(),
            _ => "\u{a0}".repeat(*gap as usize / 4),
        };
        svg.raw(format!(r#"{space}<tspan class="word {class}">{}</tspan>"#, escape(text)));
    }
    svg.raw("</text>");
}

/// Wraps words to a width, and returns where they end.
fn flow(svg: &mut Svg, mut words: &[Word], (x, mut y): (i32, i32), width: i32) -> i32 {
    while !words.is_empty() {
        let ends = words.iter().scan(-words[0].gap, |end, word| {
            *end += word.gap + word.width();
            Some(*end)
        });
        let (first, rest) = words.split_at(ends.take_while(|end| *end <= width).count().max(1));
        line(svg, "", first, (x, y));
        (words, y) = (rest, y + LINE);
    }
    y
}

fn heading(svg: &mut Svg, head: Node, y: i32) -> i32 {
    let mut left = words_of(head);
    let note = elements(head).find(|part| has(*part, "note")).map(words_of).unwrap_or_default();
    left.truncate(left.len() - note.len());
    let width: i32 = left.iter().chain(&note).map(|word| word.gap + word.width()).sum();
    let end = flow(svg, &left, (0, y), WIDTH);
    if width + 16 > WIDTH {
        return flow(svg, &note, (0, end), WIDTH);
    }
    line(svg, "end", &note, (WIDTH, y));
    end
}

fn facts(svg: &mut Svg, list: Node, mut y: i32) -> i32 {
    let edges: &[i32] = match () {
        _ if has(list, "five") => &[0, 135, 270, 405, 540, WIDTH + 12],
        _ if has(list, "transaction") => &[0, 196, 392, WIDTH + 12],
        _ => &[0, 228, 456, WIDTH + 12],
    };
    for row in elements(list).collect::<Vec<_>>().chunks(edges.len() - 1) {
        let column = |(fact, edge): (&Node, &[i32])| {
            elements(*fact).fold(y, |y, part| match drawing(part) {
                Some(drawing) => insert(svg, drawing, (edge[0], y + 2)),
                None => flow(svg, &words_of(part), (edge[0], y), edge[1] - edge[0] - 12),
            })
        };
        y = row.iter().zip(edges.windows(2)).map(column).max().unwrap_or(y) + 6;
    }
    y - 6
}

fn rows(svg: &mut Svg, list: Node, y: i32) -> i32 {
    elements(list).fold(y, |y, row| {
        let cells = elements(row).zip([(0, 200), (216, WIDTH - 216)]);
        let ends = cells.map(|(cell, (x, width))| flow(svg, &words_of(cell), (x, y), width));
        ends.max().unwrap_or(y) + 3
    })
}

fn nodes(svg: &mut Svg, list: Node, top: i32) -> i32 {
    let mut end = top;
    for (node, nth) in elements(list).zip(0..) {
        let area = Rect { x: nth % 5 * 136, y: top + nth / 5 * 52, width: 128, height: 44 };
        let look = [("down", "unreplicated"), ("moved", "now")];
        let look: Vec<_> =
            look.iter().filter(|(own, _)| has(node, own)).map(|(_, look)| *look).collect();
        svg.group(&format!("cell {}", look.join(" ")), "", |svg| svg.rect("body", area));
        for (part, y) in elements(node).zip([area.y + 4, area.y + 21]) {
            let glyph = elements(part).find(|child| has(*child, "glyph"));
            glyph.into_iter().for_each(|glyph| _ = insert(svg, glyph, (area.x + 8, y + 3)));
            line(svg, "", &words_of(part), (area.x + if glyph.is_some() { 24 } else { 8 }, y));
        }
        end = area.y + area.height;
    }
    end
}

fn table(svg: &mut Svg, table: Node, top: i32) -> i32 {
    let gutter = Frame::WIDE.gutter;
    let mut y = top;
    for row in table.descendants().filter(|node| node.has_tag_name("tr")) {
        if y > top {
            svg.path("rule", format!("M0 {y}.5H{WIDTH}"));
        }
        let cells: Vec<_> = elements(row).collect();
        let end = elements(cells[0])
            .fold(y + 3, |y, part| flow(svg, &words_of(part), (0, y), gutter + 24) - 4);
        let end = end.max(y + 18) + 6;
        let (pitch, middle) = ((WIDTH - gutter) / (cells.len() as i32 - 1).max(1), (y + end) / 2);
        for (cell, x) in cells[1..].iter().zip((gutter + pitch / 2..).step_by(pitch as usize)) {
            let mut words = words_of(*cell);
            words
                .iter_mut()
                .for_each(|word| word.text = words::clip(&word.text, pitch as usize / 8));
            if let Some(pill) = elements(*cell).find(|part| has(*part, "pill")) {
                let look =
                    pill.attribute("class").unwrap_or_default().replace("dashed", "unreplicated");
                let area = Rect { x: x - 36, y: middle - 10, width: 72, height: 21 };
                svg.group(&format!("cell {look}"), "", |svg| svg.rect("body", area));
            }
            line(svg, "middle", &words, (x, middle - 9));
        }
        y = end;
    }
    y
}
