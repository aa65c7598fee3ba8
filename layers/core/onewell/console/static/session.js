// Who is signed in. A key or token stays with its tab. The key from a one-time link expires by itself, and
// cannot be asked for again, so every tab shares it.

import { request, session } from "./api.js";
import { tokenOnReturn } from "./oidc.js";

const CREDENTIAL = "onewell.credential";
const PARTITION = "onewell.partition";

export async function signIn(credential, storage = sessionStorage) {
  if (!/^[!-~]+$/.test(credential)) throw Object.assign(new Error("That is not a key."), { status: 401 });
  const caller = await (
    await request("GET", "console/caller", { headers: { authorization: `Bearer ${credential}` } })
  ).json();
  const partition =
    caller.partitions.find((each) => each === sessionStorage.getItem(PARTITION)) ?? caller.partitions[0];
  Object.assign(session, caller, { credential, partition });
  storage?.setItem(CREDENTIAL, credential);
}

export function signOut() {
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
      signOut();
      return await signIn(key, localStorage);
    } catch (error) {
      refused = error;
    }
  }
  const token = await tokenOnReturn();
  if (token) return signIn(token);
  const kept = sessionStorage.getItem(CREDENTIAL) ?? localStorage.getItem(CREDENTIAL);
  if (!kept && refused) throw refused;
  if (!kept) return;
  await signIn(kept, null).catch((error) => {
    if (error.status !== 401) throw error;
    signOut();
    throw refused ?? new Error("Your sign-in has ended.");
  });
}
