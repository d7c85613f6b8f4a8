pub use ducat_data::{Claim, ClassId, MethodSites, SiteTable}; // TEMPORARY
