//! Between URIs and paths. Editors differ in what they escape, so a URI is kept as the text that
//! came, and documents are compared by path.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A buffer with no file gets a name in `folder`, so that its imports are looked for there.
pub(super) fn to_path(uri: &str, folder: Option<&PathBuf>) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else {
        let name = utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string();
        return folder.map_or_else(|| name.as_str().into(), |folder| folder.join(&name));
    };
    let rest = (rest.strip_prefix("//localhost").or(rest.strip_prefix("//")))
        .filter(|path| path.starts_with('/'))
        .unwrap_or(rest);
    let mut path = percent_decode_str(rest).decode_utf8_lossy().into_owned();
    if let [b'/', b'A'..=b'Z' | b'a'..=b'z', b':', ..] = path.as_bytes() {
        path[..2].make_ascii_lowercase();
        if cfg!(windows) {
            path.remove(0);
        }
    }
    path.into()
}

pub(super) fn of_path(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if cfg!(windows) { path.replace('\\', "/").into() } else { path };
    let slashes = match path.as_bytes() {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{slashes}{}", utf8_percent_encode(&path, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_file_has_one_path() {
        for uri in ["file:///C%3A/a%20b/天.holo", "file://localhost/c:/a b/%E5%A4%A9.holo"] {
            assert_eq!(of_path(&to_path(uri, None)), "file:///c:/a%20b/%E5%A4%A9.holo");
        }
        assert_eq!(of_path(&to_path("file://host/share/a.holo", None)), "file://host/share/a.holo");
    }
}
