// Keeps the visitor's key for as long as the tab lives.

const STORAGE_NAME = "warpline-key";

/** @returns {Storage | undefined} */
function storage() {
  try {
    return sessionStorage;
  } catch {
    // A browser that blocks site data throws here. The key then lasts until a reload.
    return undefined;
  }
}

let key = storage()?.getItem(STORAGE_NAME) ?? undefined;

export function currentKey() {
  return key;
}

/** @param {string} entered */
export function rememberKey(entered) {
  key = entered;
  storage()?.setItem(STORAGE_NAME, entered);
}

export function forgetKey() {
  key = undefined;
  storage()?.removeItem(STORAGE_NAME);
}
