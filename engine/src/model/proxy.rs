//! The proxy for a model server. ureq's own choice ignores the scheme, and would send a plain request to `HTTPS_PROXY`.

use ureq::Proxy;
use ureq::http::Uri;

use crate::{Problem, Result};

/// `None` for a server on this machine, or one that `NO_PROXY` lists.
pub(super) fn find_proxy(endpoint: &Uri) -> Result<Option<Proxy>> {
    let host = endpoint.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback());
    if is_local || Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(endpoint)) {
        return Ok(None);
    }
    let scheme = endpoint.scheme_str().unwrap_or_default();
    let names =
        [format!("{scheme}_proxy"), "all_proxy".into()].map(|name| [name.clone(), name.to_uppercase()]).concat();
    let read = |name: &String| Some((name.clone(), std::env::var(name).ok().filter(|address| !address.is_empty())?));
    let parse = |(name, address): (String, String)| {
        Proxy::new(&address).map_err(|_| Problem::new(format!("{name} is not the address of a proxy")))
    };
    names.iter().find_map(read).map(parse).transpose()
}
