//! OpenID Connect, by authorisation code with PKCE. In place of a cookie, the tab keeps a secret while it is away.

use std::time::Duration;

use anyhow::{Context, ensure};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreIdTokenClaims, CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AuthorizationCode, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use toyon_proto::api::{AuditKind, ProviderAnswer, ProviderVisit, Role, SignedIn};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Caller, admit, refuse};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::config::Oidc;
use crate::error::{Error, Result};
use crate::http::Host;
use crate::{audit, people};

const LIFETIME: Duration = Duration::from_mins(10);
const REQUEST_LIMIT: Duration = Duration::from_secs(20);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct Visit {
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

/// Somebody as the provider knows them.
struct Account {
    subject: String,
    name: Option<String>,
    /// Only one that the provider has verified.
    email: Option<String>,
}

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(visit_provider))
        .routes(routes!(sign_in_with_provider))
        .routes(routes!(list_identities, connect_provider))
}

pub fn name(settings: &Oidc) -> String {
    settings.name.clone().unwrap_or_else(|| settings.issuer.url().host_str().unwrap_or_default().into())
}

fn settings(app: &App) -> Result<&Oidc> {
    app.config.oidc.as_ref().ok_or_else(|| Error::NotFound("This server has no [oidc] in its config.toml.".into()))
}

async fn send(http: reqwest::Client, request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let mut request = reqwest::Request::try_from(request)?;
    *request.timeout_mut() = Some(REQUEST_LIMIT);
    let response = http.execute(request).await?;
    let mut copy = HttpResponse::default();
    (*copy.status_mut(), *copy.headers_mut()) = (response.status(), response.headers().clone());
    *copy.body_mut() = response.bytes().await?.into();
    Ok(copy)
}

/// Asked afresh each time, so a provider's new keys need no restart.
async fn client(app: &App, settings: &Oidc, host: &Host) -> anyhow::Result<Client> {
    let http = app.models.client().await?.clone();
    let provider =
        CoreProviderMetadata::discover_async(settings.issuer.clone(), &move |request| send(http.clone(), request))
            .await?;
    let client =
        CoreClient::from_provider_metadata(provider, settings.client_id.clone(), settings.client_secret.clone());
    Ok(client.set_redirect_uri(RedirectUrl::new(format!("{}/sign-in/oidc", host.origin()))?))
}

/// Start a visit to the OpenID Connect provider
#[utoipa::path(post, path = "/sign-in/oidc-visits", security(()), responses((status = OK, body = ProviderVisit)))]
async fn visit_provider(State(app): State<App>, _: Caller, host: Host) -> Result<Json<ProviderVisit>> {
    let settings = settings(&app)?;
    let client = client(&app, settings, &host).await.map_err(|error| {
        Error::Conflict(format!(
            "{} cannot be used. An admin should check oidc.issuer in config.toml. {error:#}",
            name(settings)
        ))
    })?;
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let (url, state, nonce) = client
        .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
        .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
        .set_pkce_challenge(challenge)
        .url();
    Ok(Json(ProviderVisit {
        url: url.into(),
        attempt: app.sign_ins.visits.add(Visit { state, nonce, verifier }, LIFETIME)?,
    }))
}

/// Who has come back, if they are on the allowlist.
async fn account(app: &App, settings: &Oidc, host: &Host, answer: ProviderAnswer) -> anyhow::Result<Account> {
    let visit = app.sign_ins.visits.take(&answer.attempt).filter(|visit| *visit.state.secret() == answer.state);
    let visit = visit.context("This sign-in took too long, or began somewhere else. Try again.")?;
    let (client, http) = (client(app, settings, host).await?, app.models.client().await?.clone());
    let http = move |request| send(http.clone(), request);
    let exchange = client.exchange_code(AuthorizationCode::new(answer.code))?.set_pkce_verifier(visit.verifier);
    let tokens = exchange.request_async(&http).await.context("The provider did not accept its code")?;
    let token = tokens.id_token().context("The provider gave no ID token.")?;
    let claims: CoreIdTokenClaims = token.claims(&client.id_token_verifier(), &visit.nonce)?.clone();

    let mut email = claims.email().map(|email| (email.to_string(), claims.email_verified()));
    let full_name = claims.name().and_then(|name| name.get(None)).map(|name| name.to_string());
    let name = full_name.filter(|name| !name.is_empty()).or(claims.preferred_username().map(|name| name.to_string()));
    // The standard lets a provider give these only here.
    if email.as_ref().is_none_or(|(_, verified)| verified.is_none())
        && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
    {
        let more: CoreUserInfoClaims = request.request_async(&http).await?;
        email = more.email().map(|email| (email.to_string(), more.email_verified()));
    }
    let email = email.filter(|(_, verified)| *verified == Some(true)).map(|(email, _)| email);
    let account = Account { subject: claims.subject().to_string(), name, email };
    ensure!(
        settings.allow.iter().any(|entry| account.matches(entry)),
        "{} (sub:{}) is not on this server's allowlist. Ask an admin.",
        account.email.as_deref().unwrap_or("An account with no verified email address"),
        account.subject
    );
    Ok(account)
}

impl Account {
    fn matches(&self, entry: &str) -> bool {
        let entry = entry.trim();
        let by_email = |email: &String| {
            let domain = email.rfind('@').map(|at| &email[at..]);
            email.eq_ignore_ascii_case(entry) || domain.is_some_and(|domain| domain.eq_ignore_ascii_case(entry))
        };
        entry.strip_prefix("sub:").map_or_else(|| self.email.as_ref().is_some_and(by_email), |id| id == self.subject)
    }
}

/// Finish signing in through the provider. Somebody who is new gets an account
#[utoipa::path(post, path = "/sign-in/oidc", security(()), responses((status = OK, body = SignedIn)))]
async fn sign_in_with_provider(
    State(app): State<App>,
    caller: Caller,
    host: Host,
    Json(answer): Json<ProviderAnswer>,
) -> Result<Json<SignedIn>> {
    let settings = settings(&app)?;
    let recognise = async {
        let account = account(&app, settings, &host, answer).await?;
        let _only_one = app.locks.lock("oidc", "").await;
        match app.store.user_at_provider(&settings.issuer, &account.subject).await? {
            Some(user) => Ok((user, "")),
            None => enrol(&app, settings, account).await.map(|user| (user, " for the first time")),
        }
    };
    match recognise.await {
        Ok((user, when)) => Ok(Json(admit(&app, &caller, &user, &format!("through {}{when}", name(settings))).await?)),
        Err(error) => Err(refuse(&app, &caller, &error.to_string()).await),
    }
}

/// People give their own email addresses here, so one that matches proves nothing, and is never taken as the same person.
async fn enrol(app: &App, settings: &Oidc, Account { subject, name: called, email }: Account) -> Result<String> {
    let users = app.store.users().await?;
    let is_theirs = |known: &String| email.as_ref().is_some_and(|email| email.eq_ignore_ascii_case(known));
    if users.iter().any(|row| row.user().email.as_ref().is_some_and(is_theirs)) {
        return Err(Error::Invalid(format!(
            "An account here has that email address already. Sign in another way, then connect {} in Settings.",
            name(settings)
        )));
    }
    let called = people::fit_name(called.as_ref().or(email.as_ref()).unwrap_or(&subject));
    let mut names = [called.clone()].into_iter().chain((2..).map(|number| format!("{called} {number}")));
    let free = names.find(|name| users.iter().all(|row| !row.name.eq_ignore_ascii_case(name))).expect("endless");
    let user = people::prepare(app, &free, email, settings.role.unwrap_or(Role::Viewer), true).await?;
    if !app.store.add_user(&user, &[]).await? {
        return Err(people::name_taken(&user));
    }
    app.store.connect_to_provider(&settings.issuer, &subject, &user.id, true).await?;
    Ok(user.id)
}

/// List the ids that the caller has at the provider, and can sign in with
#[utoipa::path(get, path = "/identities", responses((status = OK, body = Vec<String>)))]
async fn list_identities(State(app): State<App>, actor: Actor) -> Result<Json<Vec<String>>> {
    actor.may(Action::Personalise)?;
    Ok(Json(app.store.subjects_of(&settings(&app)?.issuer, &actor.user.id).await?))
}

/// Finish a visit to the provider, so that the caller can sign in through it from now on
#[utoipa::path(post, path = "/identities", responses((status = NO_CONTENT)))]
async fn connect_provider(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Json(answer): Json<ProviderAnswer>,
) -> Result<StatusCode> {
    actor.may(Action::ManageSignIns)?;
    let settings = settings(&app)?;
    let account = account(&app, settings, &host, answer).await.map_err(|error| Error::Invalid(format!("{error:#}")))?;
    let _only_one = app.locks.lock("oidc", "").await;
    match app.store.user_at_provider(&settings.issuer, &account.subject).await? {
        Some(user) if user == actor.user.id => return Ok(StatusCode::NO_CONTENT),
        Some(_) => {
            return Err(Error::Conflict("That account at the provider already signs somebody else in here.".into()));
        }
        None => app.store.connect_to_provider(&settings.issuer, &account.subject, &actor.user.id, false).await?,
    }
    let text = format!("Connected {} at {}", account.email.unwrap_or(account.subject), name(settings));
    audit::record(&app, &actor, AuditKind::SignIn, text).await.map(|()| StatusCode::NO_CONTENT)
}

#[cfg(test)]
mod tests {
    use super::Account;

    #[test]
    fn the_allowlist_takes_whole_addresses_and_domains_only() {
        let account = |email: &str| Account { subject: "7".into(), name: None, email: Some(email.into()) };
        assert!(
            ["Ann@Example.com", "@example.com", "sub:7"].iter().all(|entry| account("ann@example.com").matches(entry))
        );
        for email in
            ["ann@notexample.com", "ann@example.com.test", "ann@mail.example.com", "\"a@example.com\"@other.test"]
        {
            assert!(!account(email).matches("@example.com"), "{email}");
        }
        assert!(["", "sub:77", "example.com", "@"].iter().all(|entry| !account("ann@example.com").matches(entry)));
    }
}
