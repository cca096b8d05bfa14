use sqlx::{FromRow, query, query_as};

use super::{Result, Store};

#[derive(FromRow)]
pub struct CredentialRow {
    pub id: String,
    /// Empty for a shared one.
    pub user_id: String,
    pub address: String,
    pub public_key: Option<String>,
    pub sealed: Vec<u8>,
}

impl Store {
    pub async fn git_credentials(&self) -> Result<Vec<CredentialRow>> {
        query_as("SELECT * FROM git_credentials ORDER BY address").fetch_all(&self.readers).await
    }

    pub async fn set_git_credential(&self, row: &CredentialRow) -> Result<()> {
        let insert = query("INSERT OR REPLACE INTO git_credentials VALUES (?, ?, ?, ?, ?)").bind(&row.id);
        let insert = insert.bind(&row.user_id).bind(&row.address).bind(&row.public_key).bind(&row.sealed);
        insert.execute(&self.writer).await.map(drop)
    }

    pub async fn remove_git_credential(&self, id: &str) -> Result<()> {
        query("DELETE FROM git_credentials WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }
}
