//! Writes panels as HTML.

use super::phrase::{Phrase, Span, Style};
use super::{Block, ClientRow, Columns, Fact, FactValue, Item, Panel, Server, ServerState, Table};
use crate::stage::markup::{element, escape, text};

impl Phrase {
    pub fn html(&self) -> String {
        self.spans().iter().map(span).collect()
    }
}

fn span(span: &Span) -> String {
    let (style, words) = match span {
        Span::Text(style, words) => (style, words),
        Span::Glyph(glyph, tone) => return glyph.svg(tone),
        Span::LineBreak => return "<br/>".to_owned(),
    };
    match *style {
        Style::Plain => escape(words),
        Style::Toned(tone) => text("span", &tone.to_string(), words),
        Style::Strong => text("b", "", words),
        Style::Actor => text("em", "", words),
        Style::Code => text("code", "", words),
        Style::Small => text("small", "", words),
        Style::Label => text("span", "label", words),
        Style::Was => text("span", "was", words),
        Style::Chip(tone) => text("span", &format!("chip {tone}"), words),
        Style::Number { is_new } => text("span", number(is_new), words),
        Style::Pill { tone, is_dashed } => {
            let look = format!("{tone} {}", if is_dashed { "dashed" } else { "" });
            text("span", &format!("pill {}", look.trim()), words)
        }
        Style::Filler => {
            format!(r#"<span class="aside" aria-hidden="true">{}</span>"#, escape(words))
        }
    }
}

fn number(is_new: bool) -> &'static str {
    if is_new { "number now" } else { "number" }
}

/// Those of these classes that apply.
fn classes<const N: usize>(all: [(&str, bool); N]) -> String {
    Vec::from_iter(all.into_iter().filter(|(_, applies)| *applies).map(|(class, _)| class))
        .join(" ")
}

impl Panel {
    pub fn html(&self) -> String {
        let note = (!self.note.is_empty()).then(|| element("span", "note", self.note.html()));
        let heading = format!("{} {}", self.title().html(), note.unwrap_or_default());
        let classes = classes([
            ("pane", true),
            ("slim", self.slim),
            ("changed", self.changed),
            ("differs", self.differs),
        ]);
        format!(
            r#"<div class="{classes}" data-panel="{}">{}{}</div>"#,
            escape(crate::kafka::qualified(self.cluster.as_ref(), &self.id)),
            element("p", "pane-head", heading),
            self.blocks.iter().map(block).collect::<String>()
        )
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Tape { wide, narrow } => {
            element("div", "wide", wide.svg()) + &element("div", "narrow", narrow.svg())
        }
        Block::Facts(columns, facts) => {
            let class = match columns {
                Columns::Three => "facts",
                Columns::Five => "facts five",
                Columns::Transaction => "facts transaction",
                Columns::Metrics => "facts metrics",
            };
            element("dl", class, facts.iter().map(fact).collect::<String>())
        }
        Block::Clients(rows) => {
            element("ul", "clients", rows.iter().map(client).collect::<String>())
        }
        Block::Servers(all) => element("ul", "nodes", all.iter().map(server).collect::<String>()),
        Block::Table(members) => table(members),
    }
}

fn item(tag: &str, Item { tone, words }: &Item) -> String {
    element(tag, &tone.to_string(), words.html())
}

fn fact(Fact { name, values }: &Fact) -> String {
    let value = |value: &FactValue| match value {
        FactValue::Words(words) => item("dd", words),
        FactValue::Number { text: digits, is_new } => text("dd", number(*is_new), digits),
        FactValue::Drawing(drawing) => element("dd", "", drawing.svg()),
    };
    element("div", "", text("dt", "", name) + &values.iter().map(value).collect::<String>())
}

fn client(ClientRow { name, setting, news }: &ClientRow) -> String {
    let who = format!("{} {}", text("b", "", name), text("code", "", setting));
    let (who, what) = (element("span", "who", who), element("span", "what", news.html()));
    element("li", "", format!("{who} {what}"))
}

fn server(server: &Server) -> String {
    let ServerState { glyph, tone, word } = server.state;
    let state = element("span", &tone.to_string(), format!("{} {word}", glyph.svg(tone)));
    let classes = classes([("down", server.is_down()), ("moved", server.has_changed)]);
    element("li", &classes, format!("{} {state}", text("b", "", &server.name)))
}

fn table(Table { columns, rows }: &Table) -> String {
    let head =
        |scope: &str, words: &Phrase| format!(r#"<th scope="{scope}">{}</th>"#, words.html());
    let columns: String = columns.iter().map(|column| head("col", column)).collect();
    let rows = rows.iter().map(|row| {
        let cells: String = row.cells.iter().map(|cell| element("td", "", cell.html())).collect();
        element("tr", "", head("row", &Phrase::join(row.head.clone(), " ")) + &cells)
    });
    let columns = element("thead", "", element("tr", "", format!("<td></td>{columns}")));
    element("table", "members", columns + &element("tbody", "", rows.collect::<String>()))
}

/// The list of what a step changed.
pub fn changes(label: &str, items: &[Item]) -> String {
    let items: String = items.iter().map(|change| item("li", change)).collect();
    element("div", "pane changes", text("p", "label", label) + &element("ul", "", items))
}

/// Labelled paragraphs, side by side.
pub fn viewpoints(halves: &[(&str, Phrase)]) -> String {
    let half = |(label, words): &(&str, Phrase)| {
        element("div", "", text("p", "label", label) + &element("p", "", words.html()))
    };
    element("div", "pane knows", halves.iter().map(half).collect::<String>())
}
