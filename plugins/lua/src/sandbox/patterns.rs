//! Lua's patterns, as section 6.4.1 of its manual defines them.
//!
//! A pattern can take exponential time, and Lua's own matcher cannot be interrupted. This one can.

use k3d_core::{ErrorContext, Result, bail, ensure};
use mlua::{Function, IntoLua, Lua, LuaString, MultiValue, Value};

use crate::error::OrRaise;
use crate::raw::StopFlag;

const MOST_CAPTURES: usize = 32;
/// Each repeat is a level of recursion.
const MOST_REPEATS: usize = 200;
const MOST_PATTERN_BYTES: usize = 1 << 16;

/// `search(text, pattern, from, mode, previous)`: the first and last place of a match, and its captures.
///
/// `mode` is nil, "plain", or "anywhere", in which `^` is a plain letter. No match may end at `previous`.
pub fn searcher(lua: &Lua, stop: StopFlag) -> mlua::Result<Function> {
    type Arguments = (LuaString, LuaString, usize, Value, Option<usize>);
    lua.create_function(move |lua, (text, pattern, from, mode, previous): Arguments| {
        let (text, pattern, from) = (text.as_bytes(), pattern.as_bytes(), from.saturating_sub(1));
        let is = |name| mode.as_string().is_some_and(|mode| *mode == name);
        let mut matcher = Matcher { text: &text, captures: [[0; 2]; MOST_CAPTURES], stop: &stop };
        let (found, are_places) = if is("plain") {
            let at = text.get(from..).and_then(|rest| memchr::memmem::find(rest, &pattern));
            (at.map(|at| [from + at, from + at + pattern.len()]), Vec::new())
        } else {
            let pattern = Pattern::parse(&pattern, !is("anywhere")).or_raise()?;
            (matcher.search(&pattern, from, previous).or_raise()?, pattern.are_places)
        };
        let Some([start, end]) = found else { return Ok(MultiValue::from_iter([Value::Nil])) };
        let captures = are_places.into_iter().zip(matcher.captures).map(|(is_place, [start, end])| {
            if is_place {
                (start + 1).into_lua(lua)
            } else {
                lua.create_string(&text[start..end]).map(Value::String)
            }
        });
        [(start + 1).into_lua(lua), end.into_lua(lua)].into_iter().chain(captures).collect()
    })
}

/// The text of one character class: a letter, `.`, `%a` or `[a-z]`.
#[derive(Clone, Copy)]
struct Class<'a>(&'a [u8]);

impl<'a> Class<'a> {
    fn take(rest: &mut &'a [u8]) -> Result<Self> {
        let length = match rest {
            [b'%'] => bail!("malformed pattern (ends with '%')"),
            [b'%', ..] => 2,
            [b'[', ..] => {
                // The first member may be `]`.
                let mut at = if rest.get(1) == Some(&b'^') { 2 } else { 1 };
                loop {
                    at += if rest.get(at) == Some(&b'%') { 2 } else { 1 };
                    if *rest.get(at).context("malformed pattern (missing ']')")? == b']' {
                        break at + 1;
                    }
                }
            }
            _ => 1,
        };
        Ok(Self(rest.split_off(..length).expect("its letters were seen")))
    }

    fn has(self, letter: u8) -> bool {
        match *self.0 {
            [b'.'] => true,
            [b'%', name] => is_in_named_class(name, letter),
            [b'[', b'^', ref members @ .., _] => !is_in_set(members, letter),
            [b'[', ref members @ .., _] => is_in_set(members, letter),
            _ => self.0 == [letter],
        }
    }
}

fn is_in_named_class(name: u8, letter: u8) -> bool {
    let is_in = match name.to_ascii_lowercase() {
        b'a' => letter.is_ascii_alphabetic(),
        b'c' => letter.is_ascii_control(),
        b'd' => letter.is_ascii_digit(),
        b'g' => letter.is_ascii_graphic(),
        b'l' => letter.is_ascii_lowercase(),
        b'p' => letter.is_ascii_punctuation(),
        b's' => matches!(letter, b' ' | b'\t'..=b'\r'),
        b'u' => letter.is_ascii_uppercase(),
        b'w' => letter.is_ascii_alphanumeric(),
        b'x' => letter.is_ascii_hexdigit(),
        _ => return name == letter,
    };
    is_in != name.is_ascii_uppercase()
}

fn is_in_set(mut members: &[u8], letter: u8) -> bool {
    loop {
        let (is_in, length) = match *members {
            [] => return false,
            [b'%', name, ..] => (is_in_named_class(name, letter), 2),
            [low, b'-', high, ..] => ((low..=high).contains(&letter), 3),
            [member, ..] => (member == letter, 1),
        };
        if is_in {
            return true;
        }
        members = &members[length..];
    }
}

#[derive(Clone, Copy)]
enum Item<'a> {
    One(Class<'a>),
    /// From `least` to `most`, with the longest tried first.
    Greedy {
        class: Class<'a>,
        least: usize,
        most: usize,
    },
    Lazy(Class<'a>),
    /// A capture, and 0 for its start or 1 for its end.
    Mark(usize, usize),
    Again(usize),
    Balanced(u8, u8),
    Frontier(Class<'a>),
    End,
}

struct Pattern<'a> {
    items: Vec<Item<'a>>,
    is_anchored: bool,
    /// For each capture, whether it is `()`.
    are_places: Vec<bool>,
}

impl<'a> Pattern<'a> {
    fn parse(text: &'a [u8], may_anchor: bool) -> Result<Self> {
        ensure!(text.len() <= MOST_PATTERN_BYTES, "pattern too complex");
        let is_anchored = may_anchor && text.starts_with(b"^");
        let (mut rest, mut items) = (&text[usize::from(is_anchored)..], Vec::new());
        let (mut are_places, mut open) = (Vec::new(), Vec::new());
        while !rest.is_empty() {
            let (item, length) = match *rest {
                [b'(', ..] => {
                    open.push(are_places.len());
                    are_places.push(rest.get(1) == Some(&b')'));
                    (Item::Mark(are_places.len() - 1, 0), 1)
                }
                [b')', ..] => (Item::Mark(open.pop().context("invalid pattern capture")?, 1), 1),
                [b'$'] => (Item::End, 1),
                [b'%', b'b', opener, closer, ..] => (Item::Balanced(opener, closer), 4),
                [b'%', b'b', ..] => bail!("malformed pattern (missing arguments to '%b')"),
                [b'%', b'f', b'[', ..] => {
                    rest = &rest[2..];
                    (Item::Frontier(Class::take(&mut rest)?), 0)
                }
                [b'%', b'f', ..] => bail!("missing '[' after '%f' in pattern"),
                [b'%', digit @ b'0'..=b'9', ..] => {
                    let capture = usize::from(digit.wrapping_sub(b'1'));
                    let is_closed = are_places.get(capture) == Some(&false) && !open.contains(&capture);
                    ensure!(is_closed, "invalid capture index %{} in pattern", char::from(digit));
                    (Item::Again(capture), 2)
                }
                _ => match (Class::take(&mut rest)?, rest.first()) {
                    (class, Some(b'*')) => (Item::Greedy { class, least: 0, most: usize::MAX }, 1),
                    (class, Some(b'+')) => (Item::Greedy { class, least: 1, most: usize::MAX }, 1),
                    (class, Some(b'?')) => (Item::Greedy { class, least: 0, most: 1 }, 1),
                    (class, Some(b'-')) => (Item::Lazy(class), 1),
                    (class, _) => (Item::One(class), 0),
                },
            };
            items.push(item);
            rest = &rest[length..];
        }
        let repeats = items.iter().filter(|item| matches!(item, Item::Greedy { .. } | Item::Lazy(_))).count();
        ensure!(open.is_empty(), "unfinished capture");
        ensure!(are_places.len() <= MOST_CAPTURES, "too many captures");
        ensure!(repeats <= MOST_REPEATS, "pattern too complex");
        Ok(Self { items, is_anchored, are_places })
    }
}

struct Matcher<'a> {
    text: &'a [u8],
    /// A match passes every mark last, so those of failed tries need no undoing.
    captures: [[usize; 2]; MOST_CAPTURES],
    stop: &'a StopFlag,
}

impl Matcher<'_> {
    fn search(
        &mut self,
        pattern: &Pattern,
        from: usize,
        previous: Option<usize>,
    ) -> Result<Option<[usize; 2]>> {
        for start in (from..=self.text.len()).take(if pattern.is_anchored { 1 } else { usize::MAX }) {
            if let Some(end) = self.end_of(&pattern.items, start)?.filter(|&end| Some(end) != previous) {
                return Ok(Some([start, end]));
            }
        }
        Ok(None)
    }

    /// Where `items` end, if they match from `at`.
    fn end_of(&mut self, mut items: &[Item], mut at: usize) -> Result<Option<usize>> {
        self.stop.check()?;
        let text = self.text;
        let is_at = |class: Class, at: usize| text.get(at).is_some_and(|&letter| class.has(letter));
        while let Some(&item) = items.split_off_first() {
            let length = match item {
                Item::One(class) => is_at(class, at).then_some(1),
                Item::Greedy { class, least, most } => {
                    let longest = (0..most).take_while(|&count| is_at(class, at + count)).count();
                    return self.first_end(items, (at + least..=at + longest).rev());
                }
                Item::Lazy(class) => {
                    return self
                        .first_end(items, (at..).take_while(|&end| end == at || is_at(class, end - 1)));
                }
                Item::Mark(capture, side) => {
                    self.captures[capture][side] = at;
                    Some(0)
                }
                Item::Again(capture) => {
                    let [start, end] = self.captures[capture];
                    text[at..].starts_with(&text[start..end]).then_some(end - start)
                }
                Item::Balanced(opener, closer) => balanced(&text[at..], opener, closer),
                Item::Frontier(class) => {
                    let has = |at: usize| class.has(text.get(at).copied().unwrap_or(0));
                    (has(at) && !has(at.wrapping_sub(1))).then_some(0)
                }
                Item::End => (at == text.len()).then_some(0),
            };
            let Some(length) = length else { return Ok(None) };
            at += length;
        }
        Ok(Some(at))
    }

    fn first_end(
        &mut self,
        items: &[Item],
        mut starts: impl Iterator<Item = usize>,
    ) -> Result<Option<usize>> {
        starts.find_map(|start| self.end_of(items, start).transpose()).transpose()
    }
}

/// The length from the `opener` that `text` starts with to the `closer` that pairs with it.
fn balanced(text: &[u8], opener: u8, closer: u8) -> Option<usize> {
    let mut depth = 1;
    let closes = |&letter: &u8| {
        depth += if letter == closer { -1 } else { i64::from(letter == opener) };
        depth == 0
    };
    Some(2 + text.strip_prefix(&[opener])?.iter().position(closes)?)
}
