//! A pattern for a URL's path, such as `{root*}/jobs/{id}`.
//!
//! `{name}` stands for a segment or a part of one, and `{name*}` for anything, even nothing. Letter
//! case and a slash at the end do not matter.

use serde::{Deserialize, Serialize};

/// Each `{name*}` multiplies the time that a long path can take to match.
const MOST_WILDCARDS: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(String);

impl Pattern {
    pub fn captures<'p>(&self, path: &'p str) -> Option<Vec<(&str, &'p str)>> {
        captures(&self.0, path)
    }

    pub fn has_capture(&self, name: &str) -> bool {
        self.0.contains(&format!("{{{name}}}")) || self.0.contains(&format!("{{{name}*}}"))
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !text.starts_with(['/', '{']) || text.contains('?') {
            return Err("a path starts with / or {name*}, and has no query".into());
        }
        if text.matches("*}").count() > MOST_WILDCARDS {
            return Err(format!(
                "a path may have {MOST_WILDCARDS} {{name*}} at most"
            ));
        }
        for segment in text.split('/') {
            let (_, name, after) = split_at_capture(segment).unwrap_or(("", "none", segment));
            let name = name.strip_suffix('*').unwrap_or(name);
            let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
            if !is_name || after.contains(['{', '}']) || segment.find('}') < segment.find('{') {
                return Err(format!(
                    "{segment}: a segment may have one {{name}} or {{name*}}"
                ));
            }
        }
        Ok(Self(text))
    }
}

/// The text before the first capture, what is between its braces, and the text after it.
fn split_at_capture(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{')?;
    let (name, after) = rest.split_once('}')?;
    Some((before, name, after))
}

/// Each capture's name and its part of the path, which stays percent-encoded.
pub fn captures<'n, 'p>(pattern: &'n str, path: &'p str) -> Option<Vec<(&'n str, &'p str)>> {
    match_rest(pattern.trim_end_matches('/'), path.trim_end_matches('/'))
}

fn match_rest<'n, 'p>(pattern: &'n str, path: &'p str) -> Option<Vec<(&'n str, &'p str)>> {
    let Some((literal, name, pattern_after)) = split_at_capture(pattern) else {
        return path.eq_ignore_ascii_case(pattern).then(Vec::new);
    };
    let (start, path) = path.split_at_checked(literal.len())?;
    if !start.eq_ignore_ascii_case(literal) {
        return None;
    }
    let (name, lengths) = match name.strip_suffix('*') {
        Some(name) => (name, 0..=path.len()),
        None => (name, 1..=path.find('/').unwrap_or(path.len())),
    };
    // Every request is tried against many patterns, so most lengths are ruled out by one byte.
    let next = pattern_after.bytes().next().filter(|byte| *byte != b'{');
    for length in lengths {
        if let Some(next) = next
            && !path
                .as_bytes()
                .get(length)
                .is_some_and(|byte| byte.eq_ignore_ascii_case(&next))
        {
            continue;
        }
        if let Some((captured, path_after)) = path.split_at_checked(length)
            && let Some(mut found) = match_rest(pattern_after, path_after)
        {
            found.push((name, captured));
            return Some(found);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn captures_take_a_segment_a_part_of_one_or_anything() {
        let pattern = "{root*}/indexers('{name}')/{action}";
        let found = captures(pattern, "/a/b/Indexers('x%20y')/run/").unwrap();
        assert_eq!(
            found,
            [("action", "run"), ("name", "x%20y"), ("root", "/a/b")]
        );
        assert!(captures(pattern, "/indexers('x')/run").is_some());
        for other in [
            "/indexers('')/run",
            "/indexers('x')/run/now",
            "/myindexers('x')/run",
        ] {
            assert_eq!(captures(pattern, other), None, "{other}");
        }
    }

    #[test]
    fn a_pattern_that_cannot_be_meant_is_refused() {
        for text in [
            "jobs",
            "/a?b",
            "/{a}{b}",
            "/{a",
            "/a}",
            "/{}",
            "/{a b}",
            "{a*}/{b*}/{c*}",
        ] {
            assert!(Pattern::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
