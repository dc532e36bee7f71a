//! What plans, states, previews and exports have in common.
