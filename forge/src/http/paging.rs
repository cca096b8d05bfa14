use reqwest::header::LINK;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toyon_proto::api::ForgeKind;

use super::{Api, Reply};
use crate::Result;

pub(super) const MOST_PAGES: u64 = 30;
const MOST_ITEMS: usize = 1000;

impl Api {
    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.pages(path, "", MOST_ITEMS).await
    }

    /// For pages that have their list at a JSON pointer.
    pub async fn list_at<T: DeserializeOwned>(&self, path: &str, pointer: &str) -> Result<Vec<T>> {
        self.pages(path, pointer, MOST_ITEMS).await
    }

    pub async fn first<T: DeserializeOwned>(&self, path: &str, count: usize) -> Result<Vec<T>> {
        self.pages(path, "", count).await
    }

    async fn pages<T: DeserializeOwned>(&self, path: &str, pointer: &str, most: usize) -> Result<Vec<T>> {
        let (size_name, size) = if self.site.kind == ForgeKind::Gitea { ("limit", 50) } else { ("per_page", 100) };
        let size = most.min(size);
        let separator = if path.contains('?') { '&' } else { '?' };
        let numbered = |page| self.url(&format!("{path}{separator}{size_name}={size}&page={page}"));
        let mut url = numbered(1)?;
        let mut items = Vec::new();
        for page in 1..=MOST_PAGES {
            let reply = self.read(url.clone()).await?;
            let found: Vec<T> = self.items(&self.parse(&reply.body)?, pointer)?;
            let count = found.len();
            items.extend(found);
            // Gitea gives some lists only a total. And a full page keeps its ETag when a page is added after it.
            let has_more = count == size || reply.number("x-total-count") > Some(items.len() as u64);
            match next_query(&reply) {
                _ if count == 0 || items.len() >= most => break,
                // Only its query is taken, so that no link leads the token elsewhere.
                Some(query) => url.set_query(Some(query)),
                None if has_more => url = numbered(page + 1)?,
                None => break,
            }
        }
        items.truncate(most);
        Ok(items)
    }

    /// Gitea writes an empty list as null.
    pub(super) fn items<T: DeserializeOwned>(&self, page: &Value, pointer: &str) -> Result<Vec<T>> {
        let list = page.pointer(pointer).filter(|list| !list.is_null());
        list.map_or(Ok(Vec::new()), |list| {
            serde::Deserialize::deserialize(list).map_err(|error| self.unreadable(&error))
        })
    }
}

fn next_query(reply: &Reply) -> Option<&str> {
    let mut links = reply.headers.get(LINK)?.to_str().ok()?.split('<').filter_map(|link| link.split_once('>'));
    let (url, _) = links.find(|(_, attributes)| attributes.contains(r#"rel="next""#))?;
    Some(url.split_once('?')?.1)
}
