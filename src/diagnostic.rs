//! Errors and warnings as data, and their rendering against the file that caused them.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        (self.start..last.end).into()
    }

    pub fn shifted(self, by: usize) -> Span {
        (self.start + by..self.end + by).into()
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Span { start, end }
    }
}

/// A file's text, cleaned once so that no reader has to think about BOMs or CRLF.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // The Markdown parser lets a closing fence end in spaces, but not in tabs.
        let untab = |line: &str| match line.trim_end().ends_with(['`', '~'])
            && line.trim_start().starts_with(['`', '~'])
        {
            true => line.trim_end().to_owned(),
            false => line.to_owned(),
        };
        Source {
            name: name.into(),
            text: text.split('\n').map(untab).collect::<Vec<_>>().join("\n"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// One mistake in one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    /// A second place that explains the first.
    pub related: Option<(Span, &'static str)>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { span, severity: Severity::Error, message, hint: None, related: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    /// An unknown name, with the nearest known one or else the choices.
    pub fn unknown<S: AsRef<str>>(
        span: Span,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Diagnostic::error(span, format!("unknown {what} `{name}`")).hint(suggest(name, known))
    }

    /// Something that Kafka does and the model does not.
    pub fn unmodelled(span: Span, what: impl AsRef<str>) -> Self {
        Diagnostic::error(span, format!("{} is not modelled yet", what.as_ref()))
            .hint("Stepmark stops rather than guess what Kafka would do")
    }

    pub fn past_limit(span: Span, limit: impl std::fmt::Display, what: &str) -> Self {
        Diagnostic::error(span, format!("this goes past the limit of {limit} {what}"))
            .hint("a smaller scenario usually teaches the same lesson")
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Diagnostic { hint: Some(hint.into()), ..self }
    }

    pub fn related(self, span: Span, label: &'static str) -> Self {
        Diagnostic { related: Some((span, label)), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn render(&self, source: &Source) -> String {
        let within = |span: Span| {
            source.text.floor_char_boundary(span.start)..source.text.ceil_char_boundary(span.end)
        };
        let mut snippet = Snippet::source(&source.text)
            .path(&source.name)
            .annotation(AnnotationKind::Primary.span(within(self.span)));
        if let Some((span, label)) = self.related {
            snippet = snippet.annotation(AnnotationKind::Context.span(within(span)).label(label));
        }
        let group = self.severity.level().primary_title(&self.message).element(snippet);
        let hints = self.hint.iter().map(|hint| Level::HELP.message(hint));
        Renderer::styled().render(&[group.elements(hints)])
    }
}

impl Severity {
    fn level(self) -> Level<'static> {
        match self {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        }
    }
}

/// A hint that names the known word nearest to `name`, or lists the known words.
pub fn suggest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const LISTED: usize = 16;
    let known: Vec<S> = known.into_iter().collect();
    let typed: String = name.to_lowercase().chars().take(100).collect();
    let nearest = known
        .iter()
        .map(|word| (strsim::osa_distance(&typed, &word.as_ref().to_lowercase()), word.as_ref()))
        .min();
    match nearest {
        None => "this scenario declares none".to_owned(),
        Some((distance, word)) if distance <= typed.len().div_ceil(3) => {
            format!("did you mean `{word}`?")
        }
        Some((_, word)) if known.len() > LISTED => format!("the nearest known name is `{word}`"),
        Some(_) => {
            let words: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
            format!("the choices are `{}`", words.join("`, `"))
        }
    }
}

/// Collects diagnostics, so that one run shows many mistakes.
#[derive(Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// The value, or nothing once its error is noted.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }
}

/// The errors and warnings of a run or build, in the order of their files and lines.
///
/// `Display` gives them as plain text, in the style of rustc's.
#[derive(Clone, Default)]
pub struct Report {
    entries: Vec<(Severity, String)>,
}

impl Report {
    /// Past this many in one file, further messages only bury the first.
    const PER_FILE: usize = 50;

    pub(crate) fn of(source: &Source, Diagnostics(mut found): Diagnostics) -> Self {
        // Variants share steps, so they find the same mistakes.
        found.sort();
        found.dedup();
        let hidden = found.split_off(found.len().min(Self::PER_FILE));
        let entries = found.iter().map(|found| (found.severity, found.render(source))).collect();
        let mut report = Report { entries };
        if let Some(worst) = hidden.iter().map(|hidden| hidden.severity).min() {
            let message = format!("{}: {} more messages not shown", source.name, hidden.len());
            report.add(worst, &message, "mend those above first");
        }
        report
    }

    /// A report of one fault that has no place in a file.
    pub(crate) fn failure(message: impl AsRef<str>, hint: impl AsRef<str>) -> Self {
        let mut report = Report::default();
        report.add(Severity::Error, message.as_ref(), hint.as_ref());
        report
    }

    pub(crate) fn add(&mut self, severity: Severity, message: &str, hint: &str) {
        let group = severity.level().primary_title(message).element(Level::HELP.message(hint));
        self.entries.push((severity, Renderer::styled().render(&[group])));
    }

    pub(crate) fn append(&mut self, other: Report) {
        self.entries.extend(other.entries);
    }

    /// The value, or nothing once its errors are noted.
    pub(crate) fn keep<T>(&mut self, result: Result<T, Report>) -> Option<T> {
        result.map_err(|errors| self.append(errors)).ok()
    }

    /// Whether anything here stops a build.
    pub fn has_errors(&self) -> bool {
        self.entries.iter().any(|(severity, _)| *severity == Severity::Error)
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The messages with terminal colours.
    pub(crate) fn styled(&self) -> String {
        self.entries.iter().map(|(_, text)| format!("{text}\n\n")).collect()
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        anstream::adapter::strip_str(&self.styled()).fmt(formatter)
    }
}

/// The same as `Display`, so that `unwrap` and a failing `main` print something readable.
impl std::fmt::Debug for Report {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{self}")
    }
}

impl std::error::Error for Report {}
