// Authenticated requests and local storage. Neither the token nor any text is sent until the server
// has proved that it knows the token, because any process can bind the port of an exited server.

const TIMEOUT_MS = 120_000;
const encodeUtf8 = (text) => new TextEncoder().encode(text);

/** The prefix of this document's localStorage keys. The number is the format version. */
export const STORAGE_PREFIX = `segscore/1/${location.hash.slice(1).split("/")[0]}/`;

let urlToken;
function readTokenFromUrl() {
  const [key, token] = location.hash.slice(1).split("/");
  if (!STORAGE_PREFIX.endsWith(`/${key}/`)) location.reload();
  else if (token) {
    urlToken = token;
    history.replaceState(null, "", `#${key}`);
    // A reload needs it, and so does a tab left over from an earlier run.
    writeStorage(`${STORAGE_PREFIX}token`, token);
  }
}

/** Store `value` under `key`, or remove it if undefined. Return false if storage is full or disabled. */
export function writeStorage(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

export function readStorage() {
  try {
    return Object.fromEntries(Object.entries(localStorage).filter(([key]) => key.startsWith(STORAGE_PREFIX)));
  } catch {
    return {};
  }
}

/** The server rejected the request. Any other error means that it is unreachable. */
export class ServerError extends Error {}

async function findVerifiedToken() {
  const nonce = crypto.randomUUID();
  const response = await fetch(`editor/hello?nonce=${nonce}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const proof = new Uint8Array(await response.json());
  for (const token of [urlToken, readStorage()[`${STORAGE_PREFIX}token`]].filter(Boolean)) {
    const algorithm = { name: "HMAC", hash: "SHA-256" };
    const key = await crypto.subtle.importKey("raw", encodeUtf8(token), algorithm, false, ["verify"]);
    if (await crypto.subtle.verify("HMAC", key, proof, encodeUtf8(nonce))) return token;
  }
  throw new ServerError("Open the address that “segscore edit” printed, with all that follows the #.");
}

let tokenPromise = null;
export async function postJson(path, body) {
  let response, responseBody;
  try {
    const token = await (tokenPromise ??= findVerifiedToken());
    response = await fetch(path, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    responseBody = await response.json();
  } catch (error) {
    tokenPromise = null;
    throw error;
  }
  if (response.status === 401) tokenPromise = null;
  if (!response.ok) throw new ServerError(responseBody.message);
  return responseBody;
}

readTokenFromUrl();
addEventListener("hashchange", readTokenFromUrl);
