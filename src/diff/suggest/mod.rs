//! Proposes the rules that explain what a service made of a value.
