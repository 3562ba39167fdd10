// Remembers what the visitor has typed for each operation, until a reset or a reload.

/** The operation that was edited longest ago is forgotten first. */
const MAX_DRAFTS = 200;

/** @type {Map<string, Map<string, string>>} */
const drafts = new Map();

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/**
 * Gives the field its last edit, and follows further ones. Its default stays, for the form's reset.
 * @template {Field} F
 * @param {string} operation
 * @param {string} key unique among the operation's fields
 * @param {F} field
 */
export function withDraft(operation, key, field) {
  field.value = drafts.get(operation)?.get(key) ?? field.value;
  for (const event of ["input", "change"]) {
    field.addEventListener(event, () => {
      const draft = drafts.get(operation) ?? new Map();
      drafts.delete(operation);
      drafts.set(operation, draft.set(key, field.value));
      for (const oldest of [...drafts.keys()].slice(0, -MAX_DRAFTS)) {
        drafts.delete(oldest);
      }
    });
  }
  return field;
}

/** @param {string} operation */
export function forgetDraft(operation) {
  drafts.delete(operation);
}

export function forgetAllDrafts() {
  drafts.clear();
}
