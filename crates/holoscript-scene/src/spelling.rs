//! One spelling for each name, and the names that a misspelling may have meant.

use std::borrow::Cow;

use holoscript_syntax::{Diagnostic, Span};
use smol_str::SmolStr;

/// The one spelling that `windSpeed`, `WindSpeed`, `WIND_SPEED` and `wind_speed` share.
pub fn snake_case(name: &str) -> SmolStr {
    spelt(name).into()
}

/// A trait's name as the registry has it: in snake case, and without an `@`.
pub fn trait_name(written: &str) -> SmolStr {
    snake_case(written.trim_start_matches('@'))
}

/// [`snake_case`] for comparing: most names have that spelling already, and are not copied.
#[inline]
pub(crate) fn spelt(name: &str) -> Cow<'_, str> {
    let may_be_capital = |byte: u8| byte.is_ascii_uppercase() || !byte.is_ascii();
    if name.bytes().any(may_be_capital) { respelt(name).into() } else { name.into() }
}

/// Whether `written` is `name`, which is in snake case, in any letter case.
#[inline]
pub(crate) fn is_spelling_of(written: &str, name: &str) -> bool {
    let differs = |(a, b): (u8, u8)| a.is_ascii() && a.to_ascii_lowercase() != b;
    !written.bytes().zip(name.bytes()).next().is_some_and(differs) && spelt(written) == name
}

fn respelt(name: &str) -> String {
    let (mut spelt, mut last) = (String::with_capacity(name.len() + 4), '_');
    for letter in name.chars() {
        if letter.is_uppercase() && (last.is_lowercase() || last.is_ascii_digit()) {
            spelt.push('_');
        }
        letter.to_lowercase().for_each(|lower| spelt.push(lower));
        last = letter;
    }
    spelt
}

/// Whether two spellings differ only in letter case and in what parts their words.
pub(crate) fn same_word(a: &str, b: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = char> {
        word.chars()
            .filter(|letter| !matches!(letter, '_' | '-' | ' '))
            .flat_map(char::to_lowercase)
    }
    a == b || letters(a).eq(letters(b))
}

/// The known names nearest to `written`, if any is one edit or swap away, or two from eight letters up.
pub fn near_misses<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    within(written, known, |letters| if letters >= 8 { 2 } else { 1 })
}

/// Like [`near_misses`], with the edits allowed given for the length of each known name.
pub(crate) fn within<'a>(
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
    allowed: fn(usize) -> usize,
) -> Vec<&'a str> {
    /// Comparing takes the product of two lengths, and nobody types a longer name by hand.
    const LONGEST: usize = 80;
    let length = written.chars().take(LONGEST + 3).count();
    // An edit brings in one letter at most and takes out one, which rules most names out cheaply.
    let alphabet = |name: &str| {
        name.chars().take(LONGEST).fold(0u64, |set, letter| set | 1 << (u32::from(letter) % 64))
    };
    let (own, mut nearest, mut least) = (alphabet(written), Vec::new(), usize::MAX);
    for name in known {
        let letters = name.chars().take(LONGEST + 1).count();
        let allowed = allowed(letters).min(least);
        if !(3..=LONGEST).contains(&letters)
            || letters.abs_diff(length) > allowed
            || (alphabet(name) ^ own).count_ones() as usize > 2 * allowed
        {
            continue;
        }
        let distance = strsim::osa_distance(written, name);
        if distance <= allowed && !nearest.contains(&name) {
            if distance < least {
                nearest.clear();
            }
            least = distance;
            nearest.push(name);
        }
    }
    nearest
}

/// Whether this is an everyday word that happens to lie near a shape, a kind of block or a node's key.
/// Those are open sets, so `planet` and `night` are meant as they stand.
pub(crate) fn is_everyday_word(word: &str) -> bool {
    const WORDS: &str = "bell bill bone bow boy bull call cane citation code colour core cove dish \
        donation duration emission entry fall fight flight flotation fox hall junction location login \
        mall modal mode mutation night notation pane place plan planet plant plate portion positive \
        potion relation right rotating scent shade shake share sight slate spare spear spire stage \
        stale stats station statue stone tone trail train transport wall word zone";
    WORDS.split(' ').any(|known| known == word)
}

/// Whether two names differ only as related words do (`gift_send` and `gift_sent`, `lock` and `unlock`,
/// `wave1` and `wave2`), so that a world may well mean both.
pub(crate) fn are_related(a: &str, b: &str) -> bool {
    let is_form_of = |long: &str, short: &str| {
        let is_ending = |ending: &str| {
            matches!(ending, "s" | "es" | "ed" | "er")
                || short.ends_with('e') && matches!(ending, "d" | "r" | "n")
        };
        long.strip_prefix(short).is_some_and(is_ending)
            || long.strip_suffix(short).is_some_and(|start| matches!(start, "un" | "de" | "re"))
            || long.strip_suffix('t').is_some_and(|stem| short.strip_suffix('d') == Some(stem))
    };
    let words = |name| {
        str::split(name, |letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
    };
    words(a).count() == words(b).count()
        && words(a).zip(words(b)).all(|(a, b)| a == b || is_form_of(a, b) || is_form_of(b, a))
}

/// Adds "did you mean", and a fix for each candidate. `written` is the source under `span`: a fix
/// keeps its quotes, its `@` and its camel case.
pub(crate) fn suggest(
    mut diagnostic: Diagnostic,
    span: Span,
    written: &str,
    candidates: &[impl AsRef<str>],
) -> Diagnostic {
    let bare = written.trim_start_matches(['@', '"', '\'']);
    let (before, after) =
        (&written[..written.len() - bare.len()], &bare[bare.trim_end_matches(['"', '\'']).len()..]);
    let is_camel = !bare.contains('_')
        && bare.starts_with(char::is_lowercase)
        && bare.contains(char::is_uppercase);
    let mut shown = Vec::new();
    for candidate in candidates.iter().map(AsRef::as_ref) {
        let text =
            [before, &if is_camel { camel_case(candidate) } else { candidate.to_owned() }, after]
                .concat();
        shown.push(format!("`{text}`"));
        diagnostic = diagnostic.fix(format!("write `{text}`"), span, text);
    }
    if shown.is_empty() {
        diagnostic
    } else {
        diagnostic.help(format!("did you mean {}?", shown.join(" or ")))
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().chars();
    let capital = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<Vec<_>>()
    };
    first.chain(words.flat_map(capital)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_case_has_one_spelling() {
        for written in ["windSpeed", "WindSpeed", "WIND_SPEED", "Wind_Speed", "wind_speed"] {
            assert_eq!(snake_case(written), "wind_speed");
        }
    }

    #[test]
    fn long_names_allow_two_edits_and_the_nearest_wins() {
        assert_eq!(near_misses("clth", ["cloth", "fluid"]), ["cloth"]);
        assert!(near_misses("clh", ["cloth"]).is_empty());
        assert_eq!(near_misses("turblnce", ["turbulence"]), ["turbulence"]);
        assert_eq!(near_misses("lifetime_mn", ["lifetime_max", "lifetime_min"]), ["lifetime_min"]);
    }
}
