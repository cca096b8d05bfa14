use sqlx::types::Json;
use sqlx::{query, query_as};
use toyon_proto::api::{Invitation, Role, User};
use toyon_proto::event::Person;

use super::{Result, Store, now};

type Row = (String, Json<Role>, Json<Option<Vec<String>>>, Option<String>, String, String, i64);

impl Store {
    pub async fn add_invitation(&self, hash: &str, invitation: &Invitation) -> Result<()> {
        let Invitation { id, role, projects, name, by, expires_at, .. } = invitation;
        let insert = query("INSERT INTO invitations VALUES (?, ?, ?, ?, ?, ?, ?)").bind(id).bind(hash).bind(&by.id);
        insert.bind(Json(role)).bind(Json(projects)).bind(name).bind(expires_at).execute(&self.writer).await.map(drop)
    }

    /// Those that can still be used, or the one with that `hash`. Its maker must still be an admin.
    pub async fn invitations(&self, hash: Option<&str>) -> Result<Vec<Invitation>> {
        let select = query_as::<_, Row>(
            "SELECT i.id, i.role, projects, i.name, u.id, u.name, expires_at FROM invitations i JOIN users u ON u.id = by_id
             WHERE expires_at > ? AND hash = coalesce(?, hash) AND u.role = 'admin' ORDER BY expires_at",
        );
        let describe = |(id, Json(role), Json(projects), name, by_id, by_name, expires_at): Row| Invitation {
            id,
            role,
            projects,
            name,
            by: Person { id: by_id, name: by_name },
            expires_at,
            url: None,
        };
        Ok(select.bind(now()).bind(hash).fetch_all(&self.readers).await?.into_iter().map(describe).collect())
    }

    /// Returns whether it was there.
    pub async fn remove_invitation(&self, id: &str) -> Result<bool> {
        Ok(query("DELETE FROM invitations WHERE id = ?").bind(id).execute(&self.writer).await?.rows_affected() > 0)
    }

    /// Uses it up, unless the name is taken. Returns whether the user was added, or nothing if it is gone.
    pub async fn accept_invitation(&self, invitation: &Invitation, user: &User) -> Result<Option<bool>> {
        let mut transaction = self.writer.begin().await?;
        let delete = query("DELETE FROM invitations WHERE id = ?").bind(&invitation.id);
        if delete.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(None);
        }
        if !super::users::insert_user(&mut transaction, user, invitation.projects.as_deref().unwrap_or_default())
            .await?
        {
            return Ok(Some(false));
        }
        transaction.commit().await.map(|()| Some(true))
    }
}
