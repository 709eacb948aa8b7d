//! The sandbox's patterns, against those of Lua itself.

use k3d_core::prelude::*;

use crate::work_out;

/// Gives, for each case, all that the four functions make of it.
const TRY_ALL: &str = r#"
    local results = {}
    for _, case in ipairs(cases) do
      local text, pattern, init = table.unpack(case)
      local found = {}
      local function note(...)
        for place = 1, select('#', ...) do found[#found + 1] = tostring((select(place, ...))) end
        found[#found + 1] = '|'
      end
      note(text:find(pattern, init))
      note(text:find(pattern, init, true))
      note(text:match(pattern, init))
      for a, b in text:gmatch(pattern, init) do note(a, b) end
      note(text:gsub(pattern, '<%0%%%1>'))
      note(text:gsub(pattern, function(a, b) return b and a .. b end, 2))
      note(text:gsub(pattern, {a = 1, [1] = 'one', b = false}))
      results[#results + 1] = pattern .. ' in ' .. text .. ': ' .. table.concat(found, ' ')
    end
    return table.concat(results, '\n')"#;

#[test]
fn random_patterns_match_as_they_do_in_lua() -> Result<()> {
    let classes = [
        "a", "b", ".", "%a", "%d", "%S", "%p", "%(", "[ab]", "[^a]", "[a-c1]", "[%d-]", "[]a]", "[^%s%a]",
        "%W", "%u",
    ];
    let others = ["()", "%b()", "%baa", "%f[%a]", "%f[^a]", "(a*)", "(.-)", "((%a)b?)", "(.)%1"];
    let mut random = fastrand::Rng::with_seed(9);
    let case = |_| {
        let text: String = (0..random.usize(0..9))
            .map(|_| random.choice("aaabb1 ()-A^".chars().collect::<Vec<_>>()).unwrap())
            .collect();
        let mut pattern = String::from(random.choice(["", "", "^"]).unwrap());
        for place in 0..random.usize(0..4) {
            pattern += &match random
                .choice(others)
                .filter(|&other| random.bool() && (place == 0 || other != "(.)%1"))
            {
                Some(other) => other.into(),
                None => [random.choice(classes), random.choice(["", "", "*", "+", "-", "?"])]
                    .map(Option::unwrap)
                    .concat(),
            };
        }
        format!("{{'{text}', '{pattern}{}', {}}},", random.choice(["", "", "$"]).unwrap(), random.i32(-3..5))
    };
    let script = format!("local cases = {{{}}} {TRY_ALL}", (0..3000).map(case).collect::<String>());

    let expected: String = mlua::Lua::new().load(&script).eval().map_err(|error| anyhow!("{error}"))?;
    let found: std::sync::Arc<str> = work_out(&script)?.read_as("results")?;
    assert_eq!(found.lines().count(), 3000);
    found.lines().zip(expected.lines()).for_each(|(found, expected)| assert_eq!(found, expected));
    Ok(())
}

#[test]
fn a_malformed_pattern_is_an_error_on_its_line() {
    for pattern in ["%", "[a", "[]", "(a", "a)", "%b(", "%fa", "%1", "(a%1)", "%0"] {
        crate::assert_fails(work_out(&format!("\n{{('a'):match('{pattern}')}}")), "expression:2: ");
    }
}
