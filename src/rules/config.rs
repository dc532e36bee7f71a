//! The user's config: rules for resources, and texts that are public.
