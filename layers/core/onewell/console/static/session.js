// Who is signed in. A key or token stays with its tab. The key from a one-time link expires by itself, and
// cannot be asked for again, so every tab shares it. Signing out ends the sign-in of every tab.

import { ROOT, SIGN_OUT_MARK, request, session, signOutMark } from "./api.js";
import { requireLogIn, tokenOnReturn } from "./oidc.js";

const CREDENTIAL = "onewell.credential";
const MARK = "onewell.mark";
const PARTITION = "onewell.partition";

export async function signIn(credential, storage = sessionStorage) {
  if (!/^[!-~]+$/.test(credential)) throw Object.assign(new Error("That is not a key."), { status: 401 });
  const caller = await (
    await request("GET", "console/caller", { headers: { authorization: `Bearer ${credential}` } })
  ).json();
  const partition =
    caller.partitions.find((each) => each === sessionStorage.getItem(PARTITION)) ?? caller.partitions[0];
  Object.assign(session, caller, { credential, partition, mark: signOutMark() });
  sessionStorage.setItem(MARK, session.mark);
  storage?.setItem(CREDENTIAL, credential);
}

/** Signs every tab out, and has the server revoke the key from a one-time link. */
export async function signOut() {
  const credentials = new Set([session.credential, localStorage.getItem(CREDENTIAL)]);
  forgetCredential();
  requireLogIn();
  localStorage.setItem(SIGN_OUT_MARK, crypto.getRandomValues(new Uint32Array(4)).join());
  // A deployed stack gives out no such links, and refuses this. The tabs are signed out all the same.
  await Promise.allSettled(
    [...credentials]
      .filter(Boolean)
      .map((each) => request("POST", "console/sign-out", { headers: { authorization: `Bearer ${each}` } })),
  );
  startAgain();
}

/** Follows a sign-out in another tab. */
export function followSignOut() {
  if (session.credential && session.mark !== signOutMark()) startAgain();
}

/** Loading the page again forgets all that the user was shown. */
function startAgain() {
  sessionStorage.clear();
  location.replace(ROOT);
}

export function forgetCredential() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(CREDENTIAL);
  for (const name of Object.keys(session)) delete session[name];
}

export function choosePartition(name) {
  sessionStorage.setItem(PARTITION, name);
  history.replaceState(null, "", location.pathname);
  location.reload();
}

export const invitation = () => /^#invitation=([\w-]+)$/.exec(location.hash)?.[1];

/** Signs in with whatever the page was opened with, or has kept. */
export async function resume() {
  const secret = invitation();
  let refused;
  if (secret) {
    history.replaceState(null, "", location.pathname);
    try {
      const { key } = await (await request("POST", "console/invitation", { headers: { invitation: secret } })).json();
      forgetCredential();
      return await signIn(key, localStorage);
    } catch (error) {
      refused = error;
    }
  }
  const token = await tokenOnReturn();
  if (token) return signIn(token);
  // This tab may have been closed, or on another site, when the user signed out.
  if (sessionStorage.getItem(CREDENTIAL) && sessionStorage.getItem(MARK) !== signOutMark()) sessionStorage.clear();
  const kept = sessionStorage.getItem(CREDENTIAL) ?? localStorage.getItem(CREDENTIAL);
  if (!kept && refused) throw refused;
  if (!kept) return;
  await signIn(kept, null).catch((error) => {
    if (error.status !== 401) throw error;
    forgetCredential();
    throw refused ?? new Error("Your sign-in has ended.");
  });
}
