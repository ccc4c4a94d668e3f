//! Lays a panel out as a drawing, doing for facts, rows and tables what a browser does on a page.

use super::lines::{self, flow, line, words_of, words_of_news};
use crate::kafka::words;
use crate::stage::drawing::{Canvas, Drawing, Rect};
use crate::stage::panel::phrase::{Phrase, Span, Style, Tone, plain, strong, styled};
use crate::stage::panel::{
    Block, ClientRow, Columns, Fact, FactValue, Item, Panel, Server, ServerState, Table,
};
use crate::stage::tape::grid::Frame;

pub const WIDTH: i32 = Frame::WIDE.width;
const BETWEEN_BLOCKS: i32 = 6;

pub fn panel(panel: &Panel) -> Drawing {
    let mut canvas = Canvas::default();
    let mut end = heading(&mut canvas, &panel.title(), &panel.note);
    for block in &panel.blocks {
        let (canvas, y) = (&mut canvas, end + BETWEEN_BLOCKS);
        end = match block {
            Block::Tape { wide, .. } => {
                canvas.insert(wide.clone(), (0, y));
                y + wide.height
            }
            Block::Facts(columns, all) => facts(canvas, *columns, all, y),
            Block::Clients(rows) => rows.iter().fold(y, |y, row| client(canvas, row, y)),
            Block::Servers(all) => servers(canvas, all, y),
            Block::Table(members) => table(canvas, members, y),
        };
    }
    canvas.finish(WIDTH, end, "")
}

/// A list in one paragraph. A line breaks between two items, if it can.
pub fn run_on(label: &str, items: &[Item]) -> Drawing {
    let mut canvas = Canvas::default();
    let mut y =
        heading(&mut canvas, &styled(Style::Label, label), &Phrase::default()) + BETWEEN_BLOCKS;
    let mut row = Vec::new();
    for mut words in items.iter().map(|item| words_of(&item.words, item.tone)) {
        words.iter_mut().take(1).for_each(|first| first.gap = 22);
        if lines::width(&row) + lines::width(&words) > WIDTH + 22 {
            y = flow(&mut canvas, &std::mem::take(&mut row), (0, y), WIDTH);
        }
        row.extend(words);
    }
    let end = flow(&mut canvas, &row, (0, y), WIDTH);
    canvas.finish(WIDTH, end, "")
}

fn heading(canvas: &mut Canvas, title: &Phrase, note: &Phrase) -> i32 {
    let (title, note) = (words_of(title, Tone::Plain), words_of(note, Tone::Aside));
    let end = flow(canvas, &title, (0, 0), WIDTH);
    if lines::width(&title) + lines::width(&note) + 16 > WIDTH {
        return flow(canvas, &note, (0, end), WIDTH);
    }
    line(canvas, "end", &note, (WIDTH, 0));
    end
}

fn facts(canvas: &mut Canvas, columns: Columns, facts: &[Fact], mut y: i32) -> i32 {
    let edges: &[i32] = match columns {
        Columns::Five => &[0, 135, 270, 405, 540, WIDTH + 12],
        Columns::Transaction => &[0, 196, 392, WIDTH + 12],
        Columns::Three | Columns::Metrics => &[0, 228, 456, WIDTH + 12],
    };
    for row in facts.chunks(edges.len() - 1) {
        let ends = row.iter().zip(edges.windows(2));
        let ends = ends.map(|(one, edge)| fact(canvas, one, (edge[0], y), edge[1] - edge[0] - 12));
        y = ends.max().unwrap_or(y) + 6;
    }
    y - 6
}

fn fact(canvas: &mut Canvas, fact: &Fact, (x, y): (i32, i32), width: i32) -> i32 {
    let y = flow(canvas, &words_of(&plain(&fact.name), Tone::Aside), (x, y), width);
    fact.values.iter().fold(y, |y, value| match value {
        FactValue::Words(item) => flow(canvas, &words_of(&item.words, item.tone), (x, y), width),
        FactValue::Number { text, is_new } => {
            let number = styled(Style::Number { is_new: *is_new }, text);
            flow(canvas, &words_of(&number, Tone::Plain), (x, y), width)
        }
        FactValue::Drawing(drawing) => {
            canvas.insert(drawing.clone(), (x, y + 2));
            y + 2 + drawing.height
        }
    })
}

fn client(canvas: &mut Canvas, row: &ClientRow, y: i32) -> i32 {
    let who = strong(&row.name) + " " + styled(Style::Code, &row.setting);
    let end = flow(canvas, &words_of(&who, Tone::Plain), (0, y), 200);
    end.max(flow(canvas, &words_of_news(&row.news), (216, y), WIDTH - 216)) + 3
}

fn servers(canvas: &mut Canvas, servers: &[Server], top: i32) -> i32 {
    let mut end = top;
    for (server, nth) in servers.iter().zip(0..) {
        let area = Rect { x: nth % 5 * 136, y: top + nth / 5 * 52, width: 128, height: 44 };
        let down = if server.is_down() { "unreplicated" } else { "" };
        let changed = if server.has_changed { "now" } else { "" };
        canvas.group(&format!("cell {down} {changed}"), |canvas| canvas.rect("body", area));
        line(canvas, "", &words_of(&strong(&server.name), Tone::Plain), (area.x + 8, area.y + 4));
        let ServerState { glyph, tone, word } = server.state;
        canvas.toned_glyph(tone, glyph, (area.x + 8, area.y + 24));
        line(canvas, "", &words_of(&plain(word), tone), (area.x + 24, area.y + 21));
        end = area.y + area.height;
    }
    end
}

fn table(canvas: &mut Canvas, table: &Table, top: i32) -> i32 {
    let y = table_row(canvas, &[], &table.columns, top);
    table.rows.iter().fold(y, |y, row| {
        canvas.path("rule", format!("M0 {y}.5H{WIDTH}"));
        table_row(canvas, &row.head, &row.cells, y)
    })
}

fn table_row(canvas: &mut Canvas, head: &[Phrase], cells: &[Phrase], y: i32) -> i32 {
    let gutter = Frame::WIDE.gutter;
    let end = head
        .iter()
        .fold(y + 3, |y, part| flow(canvas, &words_of(part, Tone::Plain), (0, y), gutter + 24) - 4);
    let end = end.max(y + 18) + 6;
    let (pitch, middle) = ((WIDTH - gutter) / (cells.len() as i32).max(1), (y + end) / 2);
    for (cell, x) in cells.iter().zip((gutter + pitch / 2..).step_by(pitch as usize)) {
        let mut words = words_of(cell, Tone::Plain);
        words.iter_mut().for_each(|word| word.text = words::clip(&word.text, pitch as usize / 8));
        if let [Span::Text(Style::Pill { tone, is_dashed }, _)] = cell.spans() {
            let class =
                format!("cell pill {tone} {}", if *is_dashed { "unreplicated" } else { "" });
            let area = Rect { x: x - 36, y: middle - 10, width: 72, height: 21 };
            canvas.group(&class, |canvas| canvas.rect("body", area));
        }
        line(canvas, "middle", &words, (x, middle - 9));
    }
    end
}
