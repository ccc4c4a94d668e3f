//! Turns a drawing's classes into SVG attributes, by the style sheets that colour it on a page.
//!
//! Viewers other than browsers know no CSS variables, and a strict host forbids `<style>`.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::rc::Rc;

use roxmltree::{Document, Node};
use simplecss::{AttributeOperator, PseudoClass, Selector};
use strum::{Display, EnumString};

use crate::stage::markup::escape;

/// What only pictures have. It comes first, so that a site's sheets can overrule it.
const OWN_RULES: &str = include_str!("picture.css");
const PROPERTIES: [&str; 6] =
    ["fill", "stroke", "font-", "text-anchor", "letter-spacing", "opacity"];
/// How often one variable may lead to another.
const DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scheme {
    #[default]
    Light,
    Dark,
}

pub struct Paint<'a> {
    /// The weakest first.
    rules: Vec<(Selector<'a>, &'a str)>,
    scheme: Scheme,
}

/// What an element passes on to its children, and the attributes that it gets.
#[derive(Default)]
struct Style<'a> {
    values: BTreeMap<&'a str, String>,
    attributes: String,
}

/// The rules outside `@` blocks, as selectors and declarations.
fn rules(css: &str) -> Vec<(&str, &str)> {
    let (mut rules, mut depth, mut start, mut body) = (Vec::new(), 0, 0, 0);
    for (at, brace) in css.match_indices(['{', '}']) {
        if brace == "{" {
            depth += 1;
            body = if depth == 1 { at } else { body };
        } else if depth > 0 {
            depth -= 1;
            if depth == 0 {
                let selectors = css[start..body].rsplit("*/").next().unwrap_or_default().trim();
                rules.push((selectors, &css[body + 1..at]));
                start = at + 1;
            }
        }
    }
    rules.retain(|(selectors, _)| !selectors.contains(['@', '(']));
    rules
}

/// The first call of a function in a value: what precedes it, its two arguments, and what follows.
fn call<'v>(value: &'v str, function: &str) -> Option<[&'v str; 4]> {
    let (before, rest) = value.split_once(function)?;
    let (mut depth, mut comma) = (0, None);
    for (at, mark) in rest.match_indices(['(', ')', ',']) {
        match (mark, depth) {
            (")", 0) => {
                let second = comma.map_or("", |comma| &rest[comma + 1..at]);
                return Some([
                    before,
                    rest[..comma.unwrap_or(at)].trim(),
                    second.trim(),
                    &rest[at + 1..],
                ]);
            }
            (",", 0) => comma = comma.or(Some(at)),
            ("(", _) => depth += 1,
            (")", _) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The variables of `:root` that have a light and a dark value, each with the light one.
pub fn light_colours(css: &str) -> BTreeMap<&str, String> {
    let roots = rules(css).into_iter().filter(|(selectors, _)| *selectors == ":root");
    let declared: BTreeMap<_, _> = roots
        .flat_map(|(_, declarations)| declarations.split(';'))
        .filter_map(|declaration| declaration.rsplit("*/").next()?.trim().split_once(':'))
        .collect();
    let light = |(name, value)| {
        let [before, light, _, after] = call(value, "light-dark(")?;
        Some((name, [before, light, after].concat().trim().to_owned()))
    };
    declared.into_iter().filter_map(light).collect()
}

impl<'a> Paint<'a> {
    pub fn new(sheets: &[&'a str], scheme: Scheme) -> Paint<'a> {
        let mut parsed = Vec::new();
        for (selectors, declarations) in [OWN_RULES].iter().chain(sheets).flat_map(|css| rules(css))
        {
            let selectors =
                selectors.split(',').map(|one| if one.trim() == ":root" { "svg" } else { one });
            parsed.extend(
                selectors.filter_map(Selector::parse).map(|selector| (selector, declarations)),
            );
        }
        parsed.sort_by_key(|(selector, _)| selector.specificity());
        Paint { rules: parsed, scheme }
    }

    /// Takes a drawing, or HTML with drawings in it.
    pub fn apply(&self, svg: &str) -> String {
        let document = Document::parse(svg).expect("the stage writes well-formed markup");
        let mut painted = String::with_capacity(2 * svg.len());
        self.write(document.root_element(), &Rc::default(), &mut HashMap::new(), &mut painted);
        painted + "\n"
    }

    /// Selectors look only at an element and its ancestors, so like siblings share a style.
    fn write<'d>(
        &self,
        node: Node<'d, 'd>,
        parent: &Rc<Style<'a>>,
        known: &mut HashMap<(*const Style<'a>, &'d str, &'d str), Rc<Style<'a>>>,
        out: &mut String,
    ) {
        if node.is_text() {
            return out.push_str(&escape(node.text().unwrap_or_default()));
        }
        let name = node.tag_name().name();
        let key = (Rc::as_ptr(parent), name, node.attribute("class").unwrap_or_default());
        let style = known.entry(key).or_insert_with(|| Rc::new(self.style(node, parent))).clone();
        let space = if name == "svg" { r#" xmlns="http://www.w3.org/2000/svg""# } else { "" };
        _ = write!(out, "<{name}{space}{}", style.attributes);
        for attribute in node.attributes() {
            let name = attribute.name();
            if (name != "class" || style.values.is_empty())
                && !name.starts_with("data-")
                && !style.attributes.contains(&format!(" {name}="))
            {
                _ = write!(out, r#" {name}="{}""#, escape(attribute.value()));
            }
        }
        if !node.has_children() {
            return out.push_str("/>");
        }
        out.push('>');
        node.children().for_each(|child| self.write(child, &style, known, out));
        _ = write!(out, "</{name}>");
    }

    fn style(&self, node: Node, parent: &Style<'a>) -> Style<'a> {
        if !node.ancestors().any(|outer| outer.has_tag_name("svg")) {
            return Style::default();
        }
        let mut declared = BTreeMap::new();
        let matching = self.rules.iter().filter(|(selector, _)| selector.matches(&Element(node)));
        for declaration in matching.flat_map(|(_, declarations)| declarations.split(';')) {
            let declaration = declaration.rsplit("*/").next().unwrap_or_default();
            match declaration.split_once(':').map(|(name, value)| (name.trim(), value.trim())) {
                Some(("font", value)) => {
                    let Some((front, family)) = value.split_once("px ") else { continue };
                    let size = front.rsplit(' ').next().and_then(|size| size.split("px").next());
                    declared
                        .extend([("font-size", size.unwrap_or(front)), ("font-family", family)]);
                }
                declaration => declared.extend(declaration),
            }
        }
        let mut style = Style { values: parent.values.clone(), attributes: String::new() };
        style.values.remove("opacity");
        let own = declared.iter().filter(|(_, value)| **value != "inherit");
        let (variables, properties): (Vec<_>, Vec<_>) =
            own.partition(|(name, _)| name.starts_with("--"));
        style
            .values
            .extend(variables.into_iter().map(|(name, value)| (*name, (*value).to_owned())));
        for (name, value) in properties {
            if PROPERTIES.iter().any(|start| name.starts_with(start)) {
                let value = self.resolve(value, &style.values);
                if style.values.get(name) != Some(&value) {
                    _ = write!(style.attributes, r#" {}="{}""#, escape(name), escape(&value));
                    style.values.insert(name, value);
                }
            }
        }
        style
    }

    fn resolve(&self, value: &str, variables: &BTreeMap<&str, String>) -> String {
        let mut value = value.to_owned();
        for _ in 0..DEPTH {
            value = if let Some([before, name, fallback, after]) = call(&value, "var(") {
                [before, variables.get(name).map_or(fallback, String::as_str), after].concat()
            } else if let Some([before, light, dark, after]) = call(&value, "light-dark(") {
                [before, if self.scheme == Scheme::Light { light } else { dark }, after].concat()
            } else {
                break;
            };
        }
        value.replace('"', "'")
    }
}

struct Element<'d>(Node<'d, 'd>);

impl simplecss::Element for Element<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Element)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.has_tag_name(name)
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.0.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, _: PseudoClass) -> bool {
        false
    }
}
