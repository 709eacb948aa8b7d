//! The words and numbers of OBJ and MTL text.

/// What is wrong, and at which byte of the file.
#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub cause: String,
}

/// A place in a file's text. A line ends with LF, CRLF or CR, and a backslash before that joins the next.
pub struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
}

#[inline]
fn is_space(byte: u8) -> bool {
    // Control characters too, such as a closing Ctrl-Z.
    byte <= b' '
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { text, offset }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.offset).copied().unwrap_or(b'\n')
    }

    pub fn fault(&self, cause: String) -> Fault {
        Fault { offset: self.offset, cause }
    }

    /// Moves past `byte` if it is next.
    #[inline]
    pub fn skip(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.offset += usize::from(is_next);
        is_next
    }

    /// Moves to the first word of the next statement, and gives that word.
    #[inline]
    pub fn next_keyword(&mut self) -> Option<&'a str> {
        while !self.has_word() {
            self.offset += memchr::memchr2(b'\n', b'\r', self.rest())? + 1;
        }
        Some(self.word())
    }

    /// Moves past blanks, and says whether the statement goes on.
    #[inline]
    pub fn has_word(&mut self) -> bool {
        loop {
            match self.peek() {
                b'\n' | b'\r' | b'#' => return false,
                b'\\' if self.skip_continuation() => {}
                byte if is_space(byte) => self.offset += 1,
                _ => return true,
            }
        }
    }

    /// Moves to the end of the statement, and gives what was left of it, as for a name with spaces.
    pub fn rest_of_line(&mut self) -> &'a str {
        let length = memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
        let line = &self.text[self.offset..self.offset + length];
        self.offset += length;
        // Names such as `Material #25` are common, so only a `#` that stands alone starts a comment.
        line.split_once(" # ").map_or(line, |(name, _)| name).trim()
    }

    /// Moves past the rest of the statement.
    pub fn skip_words(&mut self) {
        while self.has_word() {
            self.word();
        }
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        let start = self.offset;
        self.offset += 1;
        while !is_space(self.peek()) && (self.peek() != b'\\' || self.continuation().is_none()) {
            self.offset += 1;
        }
        &self.text[start..self.offset]
    }

    /// The next word, which must be a finite number.
    #[inline]
    pub fn real(&mut self) -> Result<f64, Fault> {
        let start = self.offset;
        self.any_real().and_then(|number| {
            if number.is_finite() { Ok(number) } else { Err(self.not(start, "a finite number")) }
        })
    }

    /// The next word, which must be a number.
    #[inline]
    pub fn any_real(&mut self) -> Result<f64, Fault> {
        let start = self.offset;
        let Ok((number, length)) = fast_float2::parse_partial(self.rest()) else {
            return Err(self.not(start, "a number"));
        };
        self.offset += length;
        self.end_word(start, "a number").map(|()| number)
    }

    /// The digits that come next, with their sign.
    #[inline]
    pub fn integer(&mut self) -> Option<i64> {
        let is_negative = !self.peek().is_ascii_digit() && !self.skip(b'+') && self.skip(b'-');
        let (start, mut number) = (self.offset, 0i64);
        while let digit @ b'0'..=b'9' = self.peek() {
            number = number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            self.offset += 1;
        }
        (1..=18).contains(&(self.offset - start)).then(|| if is_negative { -number } else { number })
    }

    /// Checks that the word that began at `start`, and was read as `what`, ends here.
    #[inline]
    pub fn end_word(&mut self, start: usize, what: &str) -> Result<(), Fault> {
        let next = self.peek();
        // Old Windows programs write an undefined value as `1.#QNAN`, which must not read as 1.
        let is_comment = || next == b'#' && !self.text[..self.offset].ends_with('.');
        if is_space(next) || is_comment() || self.continuation().is_some() {
            Ok(())
        } else {
            Err(self.not(start, what))
        }
    }

    /// The fault of the word at `start`, which is not `what` it should be.
    #[cold]
    pub fn not(&self, start: usize, what: &str) -> Fault {
        let word = if start < self.text.len() { Self::new(self.text, start).word() } else { "" };
        Fault { offset: start, cause: crate::text::not(word, what) }
    }

    fn skip_continuation(&mut self) -> bool {
        self.continuation().inspect(|length| self.offset += length).is_some()
    }

    /// The length of the backslash and line end that come next, if they do.
    #[cold]
    fn continuation(&self) -> Option<usize> {
        let after = self.rest().strip_prefix(b"\\")?;
        let blanks = after.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let end = match after[blanks..] {
            [b'\r', b'\n', ..] => 2,
            [b'\n' | b'\r', ..] => 1,
            [] => 0,
            _ => return None,
        };
        Some(1 + blanks + end)
    }
}

/// The start of a statement at or after `offset`.
pub fn statement_after(text: &str, offset: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[offset..]).map(|end| offset + end);
    // A line with nothing on it is no place to cut, as the look back would cross the lines before.
    let is_plain_end = |&end: &usize| {
        bytes[..end]
            .iter()
            .rfind(|&&byte| byte != b' ' && byte != b'\t')
            .is_some_and(|byte| !b"\\\r\n".contains(byte))
    };
    ends.find(is_plain_end).map(|end| end + 1)
}
