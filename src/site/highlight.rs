//! Colours fenced code with classes, never with styles.

use std::sync::LazyLock;

use syntect::html::{ClassStyle, ClassedHTMLGenerator};
use syntect::parsing::SyntaxSet;

use crate::stage::markup;
use crate::walkthrough::script_html;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

pub fn code_block(language: &str, code: &str) -> String {
    let html = match language {
        "" => None,
        "kafka" => Some(script_html(code.lines())),
        _ => highlight(language, code),
    };
    format!(
        "<pre tabindex=\"0\"><code>{}</code></pre>\n",
        html.unwrap_or_else(|| markup::escape(code))
    )
}

fn highlight(language: &str, code: &str) -> Option<String> {
    let syntax = SYNTAXES.find_syntax_by_token(language)?;
    let style = ClassStyle::SpacedPrefixed { prefix: "code-" };
    let mut generator = ClassedHTMLGenerator::new_with_class_style(syntax, &SYNTAXES, style);
    for line in code.split_inclusive('\n') {
        generator.parse_html_for_line_which_includes_newline(line).ok()?;
    }
    Some(generator.finalize())
}
