//! What a caller can ask of a build.

use std::path::PathBuf;

/// What [`build`](crate::build) may do differently from a site's own configuration.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// Where to write. The default is `public` inside the site.
    pub out: Option<PathBuf>,
    /// The address at which the site will be published, for snippets, canonical links and the sitemap.
    pub base_url: Option<String>,
    /// Whether pages and scenarios marked `draft` are built too.
    pub drafts: bool,
    /// Whether a warning fails the build.
    pub deny_warnings: bool,
    /// Whether a run fails the build if it has neither its mark nor a reason in `model-only`.
    pub require_checked: bool,
}
