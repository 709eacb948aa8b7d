//! Reading what a user's shader declares.
//!
//! Its uniforms, attributes and output become plain variables, which a `main` of ours sets before it calls
//! the user's. The text keeps its lines, so the driver's errors name the user's own.

use std::collections::BTreeSet;
use std::ops::Range;

use k3d_core::paint::glsl_tokens;
use k3d_core::prelude::*;

pub const USERS_MAIN: &str = "k3d_main";
pub const SAMPLER: &str = "sampler2D";

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    pub is_array: bool,
    /// Whether its declaration gives it one.
    pub has_value: bool,
}

impl Variable {
    /// The numbers in one value.
    pub fn width(&self) -> Option<usize> {
        width(&self.type_name)
    }
}

fn width(type_name: &str) -> Option<usize> {
    let size = |digit: &str| digit.parse().ok().filter(|size| (2..=4).contains(size));
    match type_name.split_at_checked(type_name.len().saturating_sub(1))? {
        _ if ["float", "int", "uint", "bool"].contains(&type_name) => Some(1),
        ("vec" | "ivec" | "uvec" | "bvec", digit) => size(digit),
        ("mat", digit) => size(digit).map(|size: usize| size * size),
        _ => None,
    }
}

#[derive(Default)]
pub struct Stage {
    pub text: String,
    pub uniforms: Vec<Variable>,
    pub attributes: Vec<Variable>,
    pub outputs: Vec<Variable>,
    words: BTreeSet<String>,
}

type Token<'a> = (usize, &'a str);

impl Stage {
    /// `None` if there is no text.
    pub fn read(source: &str, is_vertex: bool) -> Option<Self> {
        let mut text = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let words = BTreeSet::from_iter(glsl_tokens(&text).into_iter().map(|(_, token)| token.to_owned()));
        words.first()?;

        let (mut code, mut blanks) = (text.clone(), Vec::new());
        for (start, _) in glsl_tokens(&text).into_iter().filter(|&(_, token)| token == "#") {
            let line = start..text[start..].find('\n').map_or(text.len(), |length| start + length);
            let directive = text[start + 1..line.end].trim_start();
            blanks.extend(
                (directive.starts_with("version") || directive.starts_with("extension"))
                    .then(|| line.clone()),
            );
            blank(&mut code, line);
        }
        let (mut stage, tokens) = (Self { words, ..Self::default() }, glsl_tokens(&code));
        blanks.extend(statements(&tokens).filter_map(|statement| stage.declare(statement, is_vertex)));
        blanks.into_iter().for_each(|range| blank(&mut text, range));
        for &(start, name) in tokens.iter().rev().filter(|&&(_, token)| token == "main") {
            text.replace_range(start..start + name.len(), USERS_MAIN);
        }
        Some(Self { text, ..stage })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Notes the variables of a statement, if they are ours to set or read, and gives the text that must go.
    fn declare(&mut self, statement: &[Token], is_vertex: bool) -> Option<Range<usize>> {
        let has_sign = |sign| statement.iter().any(|&(_, token)| token == sign);
        let at_type = statement
            .iter()
            .position(|&(_, token)| width(token).is_some() || token == SAMPLER)
            .filter(|_| !has_sign("{"))?;
        let (qualifiers, (type_start, type_name)) = (&statement[..at_type], statement[at_type]);
        // An open bracket before the type makes it a function's parameter.
        let count = |sign| qualifiers.iter().filter(|&&(_, token)| token == sign).count();
        let list = match () {
            _ if count("(") != count(")") => return None,
            _ if count("uniform") > 0 => &mut self.uniforms,
            _ if is_vertex && count("attribute") + count("in") > 0 => &mut self.attributes,
            _ if !is_vertex && count("out") > 0 => &mut self.outputs,
            _ => return None,
        };
        let mut depth = 0;
        let declarators = statement[at_type + 1..].split(|&(_, token)| {
            depth += i32::from(matches!(token, "(" | "[")) - i32::from(matches!(token, ")" | "]"));
            depth == 0 && matches!(token, "," | ";")
        });
        for declarator in declarators {
            let mut words = declarator.iter().map(|&(_, token)| token).take_while(|&token| token != "=");
            let Some(name) = words
                .clone()
                .find(|word| word.starts_with(|first: char| first.is_alphabetic() || first == '_'))
            else {
                continue;
            };
            let has_value = words.clone().count() < declarator.len();
            list.push(Variable {
                name: name.into(),
                type_name: type_name.into(),
                is_array: words.any(|word| word == "["),
                has_value,
            });
        }
        // The renderer declares these itself.
        let goes_whole =
            type_name == SAMPLER || list.last().is_some_and(|last| last.name == "outColor" && !is_vertex);
        Some(statement[0].0..if goes_whole { statement[statement.len() - 1].0 + 1 } else { type_start })
    }
}

/// What stands outside all functions, each piece up to its semicolon or closing brace.
fn statements<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    let mut depth = 0;
    let pieces = tokens.split_inclusive(move |&(_, token)| {
        depth += i32::from(token == "{") - i32::from(token == "}");
        depth == 0 && matches!(token, ";" | "}")
    });
    pieces.filter(|piece| piece.last().is_some_and(|&(_, token)| token == ";"))
}

fn blank(text: &mut String, range: Range<usize>) {
    let spaces: String =
        text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(range, &spaces);
}

/// Fails unless the variable can be given one of a mesh's attributes.
pub fn check_attribute(variable: &Variable) -> Result<()> {
    let fits = !variable.is_array && !variable.type_name.starts_with("mat") && variable.width().is_some();
    ensure!(fits, "attribute `{}` must be a number or a vector", variable.name);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_found_however_they_are_written_and_lines_stay() {
        let source = "\u{feff}#version 330\r\n// uniform float no;\r\nlayout(location = 1)\r\n  in highp vec3 a, b;\r\n\
            uniform vec2 c = vec2(1, 2), d[2];\r\nfloat f(in float e);\r\nvoid main() { float g; }";
        let stage = Stage::read(source, true).expect("it has text");

        let names = |all: &[Variable]| {
            Vec::from_iter(all.iter().map(|one| (one.name.clone(), one.is_array, one.has_value)))
        };
        assert_eq!(names(&stage.attributes), [("a".into(), false, false), ("b".into(), false, false)]);
        assert_eq!(names(&stage.uniforms), [("c".into(), false, true), ("d".into(), true, false)]);
        let lines = Vec::from_iter(stage.text.lines().map(str::trim));
        assert_eq!(
            lines[2..],
            [
                "",
                "vec3 a, b;",
                "vec2 c = vec2(1, 2), d[2];",
                "float f(in float e);",
                "void k3d_main() { float g; }"
            ]
        );
    }
}
