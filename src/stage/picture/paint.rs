//! Turns a drawing's classes into SVG attributes, by the style sheets that colour it on a page.
//!
//! Viewers other than browsers know no CSS variables, and a strict host forbids `<style>`.

use std::fmt::Write;
use std::sync::Mutex;

use simplecss::{AttributeOperator, PseudoClass, Selector};

use super::sheet::{self, Rule, Scheme, Value, Variables};
use crate::small::SmallMap;
use crate::stage::drawing::svg::Styling;
use crate::stage::markup::escape;

/// What only pictures have. It comes first, so that a site's sheets can overrule it.
const OWN_RULES: &str = include_str!("picture.css");
const PROPERTIES: [&str; 6] =
    ["fill", "stroke", "font-", "text-anchor", "letter-spacing", "opacity"];

pub struct Paint<'a> {
    rules: Vec<Rule<'a>>,
    /// Each with the index of its rule, the weakest first.
    selectors: Vec<(Selector<'a>, usize)>,
    scheme: Scheme,
    /// What finished painters have worked out, for the next ones.
    spare: Mutex<Vec<Vec<Style>>>,
}

impl<'a> Paint<'a> {
    pub fn new(sheets: &[&'a str], scheme: Scheme) -> Paint<'a> {
        let rules: Vec<_> =
            [OWN_RULES].iter().chain(sheets).flat_map(|css| sheet::rules(css)).collect();
        let mut selectors = Vec::new();
        for (nth, rule) in rules.iter().enumerate() {
            let own = rule.selectors.iter().map(|one| if *one == ":root" { "svg" } else { one });
            selectors.extend(own.filter_map(Selector::parse).map(|selector| (selector, nth)));
        }
        selectors.sort_by_key(|(selector, _)| selector.specificity());
        Paint { rules, selectors, scheme, spare: Mutex::default() }
    }

    pub(in crate::stage) fn painter(&self) -> Painter<'_, 'a> {
        let known = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        Painter {
            paint: self,
            styles: known.unwrap_or_else(|| vec![Style::default()]),
            innermost: OUTSIDE,
        }
    }

    fn declaration(&self, (rule, nth): Declaration) -> &(String, Value<'a>) {
        &self.rules[rule].declarations[nth]
    }
}

/// The index of a rule, and one within that.
type Declaration = (usize, usize);
/// The index of the style that stands for no element.
const OUTSIDE: usize = 0;

/// Paints one drawing. Selectors look only at an element and its ancestors, so like siblings share
/// a style.
pub struct Painter<'p, 'a> {
    paint: &'p Paint<'a>,
    styles: Vec<Style>,
    innermost: usize,
}

#[derive(Default)]
struct Style {
    parent: usize,
    children: Vec<usize>,
    tag: &'static str,
    class: String,
    /// The outermost first.
    variables: Vec<Declaration>,
    /// Its own and those that it inherits.
    properties: SmallMap<String, String>,
    /// Those that it does not inherit, as markup.
    attributes: String,
}

impl Painter<'_, '_> {
    fn add_style(&mut self, tag: &'static str, class: &str) -> usize {
        let (paint, parent, index) = (self.paint, self.innermost, self.styles.len());
        self.styles[parent].children.push(index);
        let Style { variables, properties, .. } = &self.styles[parent];
        let (variables, mut properties) = (variables.clone(), properties.clone());
        properties.remove("opacity");
        let class = class.to_owned();
        self.styles.push(Style { parent, tag, class, variables, properties, ..Style::default() });

        let element = Element { styles: &self.styles, index };
        let matching = paint.selectors.iter().filter(|(selector, _)| selector.matches(&element));
        let declared = matching.flat_map(|&(_, rule)| {
            (0..paint.rules[rule].declarations.len()).map(move |nth| (rule, nth))
        });
        let mut declared = SmallMap::from_iter(declared.map(|it| (&*paint.declaration(it).0, it)));
        declared.retain(|_, it| !paint.declaration(*it).1.is_inherited());

        let style = &mut self.styles[index];
        let own = declared.iter().filter(|(name, _)| name.starts_with("--"));
        style.variables.extend(own.map(|(_, it)| *it));
        let variables = style.variables.iter().map(|it| paint.declaration(*it));
        let variables: Variables = variables.map(|(name, value)| (&**name, value)).collect();
        declared.retain(|name, _| PROPERTIES.iter().any(|start| name.starts_with(start)));
        for (name, value) in declared.into_values().map(|it| paint.declaration(it)) {
            let value = value.text(paint.scheme, Some(&variables)).replace('"', "'");
            if style.properties.get(name) != Some(&value) {
                _ = write!(style.attributes, r#" {}="{}""#, escape(name), escape(&value));
                style.properties.insert(name.clone(), value);
            }
        }
        index
    }
}

impl Drop for Painter<'_, '_> {
    fn drop(&mut self) {
        if let Ok(mut spare) = self.paint.spare.lock() {
            spare.push(std::mem::take(&mut self.styles));
        }
    }
}

impl Styling for Painter<'_, '_> {
    fn open(&mut self, tag: &'static str, class: &str, out: &mut String) {
        if self.innermost == OUTSIDE {
            *out += r#" xmlns="http://www.w3.org/2000/svg""#;
        }
        let is_like = |it: &usize| self.styles[*it].class == class && self.styles[*it].tag == tag;
        let known = self.styles[self.innermost].children.iter().copied().find(is_like);
        self.innermost = known.unwrap_or_else(|| self.add_style(tag, class));
        *out += &self.styles[self.innermost].attributes;
    }

    fn close(&mut self) {
        self.innermost = self.styles[self.innermost].parent;
    }

    fn has_set(&self, attribute: &str) -> bool {
        self.styles[self.innermost].attributes.contains(&format!(" {attribute}=\""))
    }

    fn names_pieces(&self) -> bool {
        false
    }
}

struct Element<'s> {
    styles: &'s [Style],
    index: usize,
}

impl simplecss::Element for Element<'_> {
    fn parent_element(&self) -> Option<Self> {
        let index = self.styles[self.index].parent;
        (index != OUTSIDE).then_some(Element { index, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.styles[self.index].tag == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        name == "class" && operator.matches(&self.styles[self.index].class)
    }

    fn pseudo_class_matches(&self, _: PseudoClass) -> bool {
        false
    }
}
