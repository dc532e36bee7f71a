pub use crate::secrets::Slot as Place;
