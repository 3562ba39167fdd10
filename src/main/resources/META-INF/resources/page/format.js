// Writes quantities for people.

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const SMALLEST_WITHOUT_EXPONENT = 1e-4;
const LARGEST_WITHOUT_EXPONENT = 1e7;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @param {number} value
 * @param {number} digits significant ones, at most
 */
export function number(value, digits = 3) {
  const size = Math.abs(value);
  if (size !== 0 && (size < SMALLEST_WITHOUT_EXPONENT || size >= LARGEST_WITHOUT_EXPONENT)) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** @param {number} value */
export function count(value) {
  return Math.round(value).toLocaleString("en");
}

/** @param {number} value */
export function compact(value) {
  return COMPACT.format(value);
}

/** @param {number} value */
export function bytes(value) {
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
  return `${number(value / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1e-3) {
    return `${number(seconds * 1e6)} µs`;
  }
  return seconds < 1 ? `${number(seconds * 1e3)} ms` : `${number(seconds)} s`;
}

/** @param {number} seconds */
export function uptime(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) {
    return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  }
  if (hours > 0) {
    return `${hours} h ${minutes % 60} min`;
  }
  return minutes > 0 ? `${minutes} min` : `${Math.floor(seconds)} s`;
}

/** @param {number[]} lengths */
export function shape(lengths) {
  return lengths.length === 0 ? "scalar" : lengths.map((length) => (length < 0 ? "?" : count(length))).join(" × ");
}
