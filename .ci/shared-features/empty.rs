//! Only the manifest of this package matters.
