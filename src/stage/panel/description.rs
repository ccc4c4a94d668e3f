//! A panel in sentences, for those who cannot see it.

use super::phrase::Phrase;
use super::{Block, FactValue, Panel, Table};

#[derive(Default)]
struct Sentences(String);

impl Sentences {
    /// Adds words and the mark that follows them, in place of any that they end with.
    fn say(&mut self, words: &str, mark: &str) {
        self.0 += words;
        self.0.truncate(self.0.trim_end_matches([' ', '.', ',', ':']).len());
        self.0.extend([mark, " "]);
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Tape { wide, .. } => self.say(&wide.description, "."),
            Block::Facts(_, facts) => {
                for fact in facts {
                    self.say(&fact.name, ":");
                    fact.values.iter().for_each(|value| self.value(value));
                }
            }
            Block::Clients(rows) => {
                for row in rows {
                    self.say(&format!("{} {} {}", row.name, row.setting, row.news.text()), ".");
                }
            }
            Block::Servers(servers) => {
                for server in servers {
                    self.say(&format!("{} {}", server.name, server.state.word), ".");
                }
            }
            Block::Table(table) => self.table(table),
        }
    }

    fn value(&mut self, value: &FactValue) {
        match value {
            FactValue::Words(item) => self.say(&item.words.text(), "."),
            FactValue::Number { text, .. } => self.say(text, "."),
            FactValue::Drawing(drawing) => self.say(&drawing.description, "."),
        }
    }

    fn table(&mut self, Table { columns, rows }: &Table) {
        self.say("", ",");
        columns.iter().for_each(|column| self.say(&column.text(), ":"));
        self.say("", ".");
        for row in rows {
            self.say(&Phrase::join(row.head.clone(), " ").text(), ":");
            row.cells.iter().for_each(|cell| self.say(&cell.text(), ","));
            self.say("", ".");
        }
    }
}

impl Panel {
    /// Its drawings' descriptions, and its other words as they stand.
    pub fn description(&self) -> String {
        let mut told = Sentences::default();
        told.say(&format!("{} {}", self.title().text(), self.note.text()), ":");
        self.blocks.iter().for_each(|block| told.block(block));
        told.0.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
