//! A liquid in a basin.
