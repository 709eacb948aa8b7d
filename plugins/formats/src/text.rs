//! What the text formats share, and the writing of many records at once.

use std::io::Write;

use k3d_core::prelude::*;

/// Some of a file's text, fit for a message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", text.chars().take(40).collect::<String>().escape_debug())
}

/// Says that `word` is not `what` it should be.
pub fn not(word: &str, what: &str) -> String {
    let is_decimal_comma = word
        .split_once(',')
        .is_some_and(|(_, after)| after.starts_with(|first: char| first.is_ascii_digit()));
    let hint = if is_decimal_comma {
        "; the format needs a decimal point, not a comma, and spaces between numbers"
    } else {
        ""
    };
    format!("{:?} is not {what}{hint}", word.chars().take(40).collect::<String>())
}

/// A name that cannot end its line, join the next or start a comment.
pub fn one_line(name: &str) -> String {
    let name = name.replace(|letter: char| letter.is_control(), "_").replace(" # ", " _ ");
    name.trim().strip_suffix('\\').map_or_else(|| name.trim().into(), |rest| format!("{rest}_"))
}

/// The words of some text, each with its offset. Control characters, such as a closing Ctrl-Z, are blanks.
#[derive(Clone)]
pub struct Words<'a> {
    pub text: &'a str,
    pub offset: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = (usize, &'a str);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        let start = self.offset + bytes[self.offset..].iter().position(|&byte| byte > b' ')?;
        self.offset =
            bytes[start..].iter().position(|&byte| byte <= b' ').map_or(bytes.len(), |length| start + length);
        Some((start, &self.text[start..self.offset]))
    }
}

/// Cuts `text` from `start` into pieces to be parsed side by side. `cut_after` gives a safe place from a given one on.
pub fn pieces(text: &str, start: usize, cut_after: impl Fn(usize) -> Option<usize>) -> Vec<Words<'_>> {
    const BYTES: usize = 1 << 20;
    let next = |&from: &usize| {
        (from < text.len()).then(|| cut_after(text.len().min(from + BYTES)).unwrap_or(text.len()))
    };
    let cuts = Vec::from_iter(std::iter::successors(Some(start), next));
    cuts.array_windows().map(|&[offset, end]| Words { text: &text[..end], offset }).collect()
}

/// Formats `count` records on all cores, a batch at a time, while the batch before is written.
pub fn write_records(
    file: &mut dyn Write,
    count: usize,
    format: impl Fn(&mut Record, usize) + Sync,
) -> Result<()> {
    const BATCH: usize = 1 << 16;
    let format_batch = |start: usize| {
        parallel::stretches(count.saturating_sub(start).min(BATCH), |range| {
            let mut record = Record(Vec::with_capacity(64 * range.len()));
            range.for_each(|number| format(&mut record, start + number));
            record.0
        })
    };
    let (mut ready, mut next) = (format_batch(0), Vec::new());
    for start in (BATCH..).step_by(BATCH).take(count.div_ceil(BATCH)) {
        rayon::in_place_scope(|scope| {
            if start < count {
                scope.spawn(|_| next = format_batch(start));
            }
            ready.iter().try_for_each(|bytes| file.write_all(bytes))
        })?;
        ready = std::mem::take(&mut next);
    }
    Ok(())
}

pub struct Record(pub Vec<u8>);

impl Record {
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    /// With the fewest digits that read back exactly.
    #[inline]
    pub fn real(&mut self, number: impl zmij::Float) -> &mut Self {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(number);
        self.text(digits.strip_suffix(".0").unwrap_or(digits))
    }

    #[inline]
    pub fn integer(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Each after a space.
    #[inline]
    pub fn reals<const N: usize>(&mut self, numbers: [f64; N]) -> &mut Self {
        // Adding zero turns -0 into 0.
        numbers.into_iter().fold(self, |record, number| record.text(" ").real(number + 0.0))
    }
}
