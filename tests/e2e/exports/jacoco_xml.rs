//! Reads JaCoCo's XML, whichever tool wrote it.

use std::collections::BTreeMap;

use roxmltree::{Document, Node, ParsingOptions};

/// Covered and total.
pub type Count = (u64, u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    pub instructions: Count,
    pub branches: Count,
}

pub fn parse(xml: &str) -> Document<'_> {
    Document::parse_with_options(xml, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap()
}

/// The elements of one kind under `node`, at any depth.
pub fn all<'a, 'i>(node: Node<'a, 'i>, tag: &str) -> Vec<Node<'a, 'i>> {
    node.descendants().filter(|element| element.has_tag_name(tag)).collect()
}

pub fn names<'a>(node: Node<'a, '_>, tag: &str) -> Vec<&'a str> {
    all(node, tag).iter().map(|element| element.attribute("name").unwrap()).collect()
}

pub fn number(node: Node, attribute: &str) -> u64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn count(node: Node, covered: &str, missed: &str) -> Count {
    (number(node, covered), number(node, covered) + number(node, missed))
}

pub fn counters(node: Node) -> BTreeMap<String, Count> {
    let counters = node.children().filter(|child| child.has_tag_name("counter"));
    counters
        .map(|counter| (counter.attribute("type").unwrap().into(), count(counter, "covered", "missed")))
        .collect()
}

/// The counts of each line, by its file and number.
pub fn lines(xml: &str) -> BTreeMap<(String, u64), Line> {
    let line = |node: Node| {
        let [file, package] = [1, 2].map(|up| node.ancestors().nth(up).unwrap().attribute("name").unwrap());
        let line = Line { instructions: count(node, "ci", "mi"), branches: count(node, "cb", "mb") };
        ((format!("{package}/{file}"), number(node, "nr")), line)
    };
    all(parse(xml).root(), "line").into_iter().map(line).collect()
}
