//! Pulumi's RPC messages. Properties stay bytes here, for `codec::protobuf` to read.

pub mod analyzer;
pub mod provider;

use prost::Message;

use crate::error::{Code, Error, Result};
use crate::limits;

pub fn decode<M: Message + Default>(bytes: impl prost::bytes::Buf) -> Result<M> {
    limits::check_size(bytes.remaining())?;
    M::decode(bytes)
        .map_err(|why| Error::new(Code::InvalidMessage, format!("the request is malformed: {why}")))
}
