// Signing in at an OpenID Connect issuer: the authorization-code flow with PKCE.

import { ROOT, reach, settings } from "./api.js";

const ATTEMPT = "onewell.attempt";
const MUST_LOG_IN = "onewell.mustLogIn";

/** The issuer's own session outlives a sign-out here, and would let the next person at this browser straight in. */
export const requireLogIn = () => localStorage.setItem(MUST_LOG_IN, "true");

const encoded = (bytes) =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
const secret = () => encoded(crypto.getRandomValues(new Uint8Array(32)));

/** An ID token's audience is the client. Any other audience needs an access token. */
const usesIdToken = () => settings.oidc.audience === settings.oidc.client;

export async function leaveForIssuer() {
  const { authorization, client, audience } = settings.oidc;
  const attempt = { state: secret(), verifier: secret(), page: location.hash };
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  const challenge = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  const url = new URL(authorization);
  const query = {
    response_type: "code",
    client_id: client,
    redirect_uri: ROOT,
    scope: "openid email",
    state: attempt.state,
    code_challenge: encoded(new Uint8Array(challenge)),
    code_challenge_method: "S256",
    ...(usesIdToken() ? {} : { audience }),
    ...(localStorage.getItem(MUST_LOG_IN) ? { prompt: "login" } : {}),
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  location.assign(url);
}

/** The token, if the user has just come back from the issuer. */
export async function tokenOnReturn() {
  const reply = new URLSearchParams(location.search);
  if (!reply.has("state")) return;
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT));
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", location.pathname + (attempt?.page ?? ""));
  if (attempt?.state !== reply.get("state")) throw new Error("That sign-in was not started here. Please try again.");
  if (!reply.has("code")) throw refusal(Object.fromEntries(reply));
  const body = new URLSearchParams({
    grant_type: "authorization_code",
    client_id: settings.oidc.client,
    redirect_uri: ROOT,
    code: reply.get("code"),
    code_verifier: attempt.verifier,
  });
  const answer = await (await reach(settings.oidc.token, { method: "POST", body })).json().catch(() => ({}));
  const token = usesIdToken() ? answer.id_token : answer.access_token;
  if (!token) throw refusal(answer);
  localStorage.removeItem(MUST_LOG_IN);
  return token;
}

const refusal = (answer) =>
  new Error(`The issuer refused: ${answer.error_description ?? answer.error ?? "it gave no token"}`);
