// Examples that show what an operation is for. One that has none here gets the example of its declaration.

/**
 * @import { Operation } from "./api.js"
 * @import { View } from "./plots.js"
 * @typedef {object} Example
 * @property {string} note what the inputs are, and what to look for in the result
 * @property {Record<string, unknown>} inputs
 * @property {Record<string, string>} [params]
 * @property {View} [view]
 */

const { abs, cos, exp, hypot, PI, sin } = Math;

/** @param {number} value */
const rounded = (value) => Number(value.toFixed(3));
/** @type {<T>(length: number, at: (index: number) => T) => T[]} */
const listOf = (length, at) => Array.from({ length }, (_, index) => at(index));
/** @type {(length: number, at: (index: number) => number) => number[]} */
const samples = (length, at) => listOf(length, (index) => rounded(at(index)));
/** @type {(side: number, at: (row: number, column: number) => number) => number[][]} */
const image = (side, at) => listOf(side, (row) => samples(side, (column) => at(row, column)));
/** @type {(from: number, to: number, length?: number) => number[]} */
const range = (from, to, length = 33) => samples(length, (index) => from + ((to - from) * index) / (length - 1));
/** @type {(length: number, bins: Record<number, number>) => number[]} */
const sparse = (length, bins) => samples(length, (index) => bins[index] ?? 0);
/**
 * A matrix from rows with commas between them, which the formatter leaves on one line.
 * @param {string} rows
 */
const matrix = (rows) => rows.split(", ").map((row) => row.split(" ").map(Number));
/** @param {unknown} data */
const complex = (data) => ({ dtype: "complex128", data });
/** @type {(note: string, inputs: Example["inputs"], params?: Example["params"], view?: View) => Example} */
const example = (note, inputs, params, view) => ({ note, inputs, params, view });

const SYSTEM = matrix("2 1 -1, -3 -1 2, -2 1 2");
const SPRINGS = image(6, (row, column) => [2, -1][abs(row - column)] ?? 0);
const TALL = matrix("1 0, 1 1, 1 2, 1 3, 1 4");
const RANK_TWO = matrix("1 2 3, 4 5 6, 7 8 9");
const CYCLE = image(5, (row, column) => Number(column === (row + 1) % 5));
const COUNTING = matrix("1 2 3 4, 5 6 7 8, 9 10 11 12");
const READINGS = matrix("3 1 4 1 5, 9 2 6 5 3, 5 8 9 7 9");
const WITH_GAPS = [
  [1, "NaN", 3],
  [4, 5, "NaN"],
  [7, 8, 9],
];
const FLAGS = matrix("0 0 0, 0 1 0, 1 1 1");
const SINE = samples(32, (n) => sin((2 * PI * n) / 16));
const TWO_TONES = samples(64, (n) => sin((2 * PI * 5 * n) / 64) + 0.5 * sin((2 * PI * 12 * n) / 64));
const SQUARE = image(16, (row, column) => Number(row < 4 && column < 4));
const STRIPES = image(8, (row, column) => cos((2 * PI * (row + 2 * column)) / 8));
const ONE_BIN = image(16, (row, column) => (row === 1 && column === 2 ? 256 : 0));
const HALF_SPECTRUM = ONE_BIN.map((row) => row.slice(0, 9));
const SPIRAL = complex(listOf(32, (n) => [cos, sin].map((part) => rounded(exp(-n / 16) * part((2 * PI * n) / 12)))));
const ALONG_ROWS = { axis: "-1" };

/** @type {Record<string, Example>} */
const SHOWCASE = {
  matmul: example("A quarter turn, applied to four points in columns.", {
    a: matrix("0 -1, 1 0"),
    b: matrix("1 2 2 1, 0 0 1 1"),
  }),
  vecdot: example("Three baskets times one list of prices.", { a: matrix("1 0 2, 0 3 1, 2 2 2"), b: [1.5, 2, 4] }),
  cross: example("The x axis crossed with the y axis is the z axis.", { a: [1, 0, 0], b: [0, 1, 0] }),
  outer: example("The multiplication table up to 6.", { a: range(1, 6, 6), b: range(1, 6, 6) }),
  tensordot: example(
    "A weighted sum of two matrices.",
    { a: [10, 1], b: [matrix("1 0, 0 1"), matrix("1 2, 3 4")] },
    { axes: "1" },
  ),
  matrix_power: example("Powers of this matrix hold the Fibonacci numbers.", { a: matrix("1 1, 1 0") }, { n: "10" }),

  solve: example("Three equations, whose solution is 2, 3 and -1.", { a: SYSTEM, b: [8, -11, -3] }),
  solve_triangular: example("Back substitution gives 1, 2 and 3.", {
    a: matrix("2 1 1, 0 3 2, 0 0 4"),
    b: [7, 12, 12],
  }),
  lu_solve: example("3x + y = 9 and 1.5x + 2y = 9, from their factors.", {
    lu: matrix("3 1, 0.5 1.5"),
    piv: [0, 1],
    b: [9, 9],
  }),
  inv: example("A chain of springs: a push on one mass moves them all.", { a: SPRINGS }),

  lu_factor: example("Both triangles in one matrix, and the rows that were swapped.", { a: SYSTEM }),
  det: example("This matrix scales areas by 5.", { a: matrix("3 1, 1 2") }),
  slogdet: example("A determinant of -1e400, which a float64 cannot hold.", { a: matrix("0 1e200, 1e200 0") }),
  cholesky: example("The factor of a covariance matrix.", { a: matrix("4 2 2, 2 5 3, 2 3 6") }),
  qr: example("An orthonormal basis of a constant and a ramp.", { a: TALL }),

  eigh: example("The modes of six masses in a chain of springs.", { a: SPRINGS }),
  eigvalsh: example("The squared frequencies of a chain of springs.", { a: SPRINGS }),
  eig: example(
    "A turn that shrinks has a complex pair of eigenvalues.",
    { a: matrix("0.6 -0.6, 0.6 0.6") },
    {},
    "Complex plane",
  ),
  eigvals: example("A cyclic shift has the five fifth roots of 1.", { a: CYCLE }, {}, "Complex plane"),

  svd: example("A matrix of rank 2: its last singular value vanishes.", { a: RANK_TWO }),
  svdvals: example("The singular values of a Hilbert matrix fall fast.", {
    a: image(5, (row, column) => 1 / (row + column + 1)),
  }),
  pinv: example("The weights that fit a line to any five samples.", { a: TALL }),
  matrix_rank: example("The middle row is the mean of the others.", { a: RANK_TWO }),
  lstsq: example("The intercept and slope of a line through five points.", { a: TALL, b: [1.1, 2.9, 5.2, 6.8, 9.1] }),

  vector_norm: example("The hypotenuses of three right triangles.", { x: matrix("3 4, 5 12, 8 15") }, ALONG_ROWS),
  matrix_norm: example("The root of the sum of all the squares.", { x: matrix("1 2, 2 4") }),

  fft: example("Two tones, in bins 5 and 12, and their mirror images.", { x: TWO_TONES }, {}, "Magnitude"),
  fft2: example("The diffraction pattern of a square opening.", { x: SQUARE }),
  fftn: example("Slanted stripes are two opposite bins.", { x: STRIPES }),
  ifft: example("One bin becomes two turns of a complex wave.", { x: sparse(32, { 2: 32 }) }),
  ifft2: example("One bin becomes slanted stripes.", { x: ONE_BIN }, {}, "Real part"),
  ifftn: example("A flat spectrum is an impulse at the origin.", { x: image(6, () => 1) }),
  rfft: example("Two tones, in bins 5 and 12. The second is half as strong.", { x: TWO_TONES }, {}, "Magnitude"),
  rfft2: example("Half the diffraction pattern of a square opening.", { x: SQUARE }),
  rfftn: example("Slanted stripes are one bin of the half spectrum.", { x: STRIPES }),
  irfft: example(
    "Odd harmonics add up to a square wave.",
    { x: sparse(8, { 1: 40, 3: -13.333, 5: 8, 7: -5.714 }) },
    { n: "64" },
  ),
  irfft2: example("One bin becomes slanted stripes.", { x: HALF_SPECTRUM }),
  irfftn: example("A flat half spectrum is an impulse at the origin.", { x: listOf(6, () => [1, 1, 1, 1]) }),
  hfft: example("A decaying autocorrelation has a low-pass spectrum.", { x: samples(17, (lag) => 0.6 ** lag) }),
  ihfft: example(
    "A rippled spectrum is an echo at lag 4.",
    { x: samples(32, (bin) => 1 + cos((2 * PI * 4 * bin) / 32)) },
    {},
    "Magnitude",
  ),

  dct: example("A ramp needs only a few coefficients.", { x: range(0, 15, 16) }, { norm: "ortho" }),
  idct: example("One coefficient becomes one and a half periods.", { x: sparse(32, { 3: 4 }) }, { norm: "ortho" }),
  dctn: example(
    "A smooth 8 × 8 block gathers in one corner, as in JPEG.",
    { x: image(8, (row, column) => row + column - 7) },
    { norm: "ortho" },
  ),
  idctn: example(
    "One of the 64 patterns of a JPEG block.",
    { x: image(8, (row, column) => (row === 2 && column === 3 ? 8 : 0)) },
    { norm: "ortho" },
  ),

  fftconvolve: example(
    "A moving average rounds off a pulse.",
    { a: samples(32, (n) => Number(n >= 10 && n < 22)), b: [0.1, 0.2, 0.4, 0.2, 0.1] },
    { mode: "same" },
  ),
  median_filter: example(
    "Two bad pixels go, and the edge stays.",
    { x: matrix("1 1 1 5 5 5, 1 9 1 5 5 5, 1 1 1 5 5 5, 1 1 1 5 0 5, 1 1 1 5 5 5") },
    { size: "3" },
  ),

  sum: example("The total of each row.", { x: READINGS }, ALONG_ROWS),
  prod: example("The factorial of 6.", { x: range(1, 6, 6) }),
  mean: example("The mean of each column.", { x: READINGS }, { axis: "0" }),
  min: example("The least of each row.", { x: READINGS }, ALONG_ROWS),
  max: example("The greatest of each row.", { x: READINGS }, ALONG_ROWS),
  argmin: example("Where each row is least.", { x: READINGS }, ALONG_ROWS),
  argmax: example("Where each row is greatest.", { x: READINGS }, ALONG_ROWS),
  any: example("Which rows have a flag set.", { x: FLAGS }, ALONG_ROWS),
  all: example("Which rows have every flag set.", { x: FLAGS }, ALONG_ROWS),
  nansum: example("Totals of rows with missing readings.", { x: WITH_GAPS }, ALONG_ROWS),
  nanmean: example("Means of rows with missing readings.", { x: WITH_GAPS }, ALONG_ROWS),
  logsumexp: example("Each of these exponentials alone would overflow.", { x: [1000, 1001, 1002] }),
  var: example("The sample variance of each row.", { x: READINGS }, { ...ALONG_ROWS, ddof: "1" }),
  std: example("Eight values with a mean of 5 and a deviation of 2.", { x: [2, 4, 4, 4, 5, 5, 7, 9] }),
  trace: example("1 + 5 + 9.", { x: RANK_TWO }),

  cumulative_sum: example("Odd numbers add up to the squares.", { x: range(1, 19, 10) }),
  cumulative_prod: example("Twelve years of 10% interest.", { x: samples(12, () => 1.1) }),
  segment_sum: example("Totals of groups of two, none and four.", { x: range(1, 6, 6), offsets: [0, 2, 2, 6] }),
  histogram: example(
    "The 36 throws of two dice.",
    { x: image(6, (first, second) => first + second + 2) },
    { bins: "11", range: "1.5,12.5" },
  ),

  take: example("The last, the first and the third.", { x: [10, 20, 30, 40, 50], indices: [-1, 0, 2] }),
  take_along_axis: example("Two picks of its own from each row.", { x: READINGS, indices: matrix("4 2, 0 2, 2 4") }),
  topk: example("The three best scores, and where they are.", { x: [12, 47, 8, 91, 33, 65, 20] }, { k: "3" }),

  add: example("A column and a row broadcast to a table.", { a: matrix("0, 10, 20"), b: [1, 2, 3, 4] }),
  subtract: example("Each column less its baseline.", { a: READINGS, b: [5, 4, 6, 4, 6] }),
  multiply: example("A sine wave under a fading envelope.", { a: SINE, b: samples(32, (n) => exp(-n / 12)) }),
  divide: example("The harmonic sequence.", { a: 1, b: range(1, 12, 12) }),
  pow: example("The powers of 2.", { a: 2, b: range(0, 10, 11) }),
  maximum: example("A half-wave rectifier.", { a: SINE, b: 0 }),
  minimum: example("A sine wave, clipped at 0.5.", { a: SINE, b: 0.5 }),
  greater: example("Which readings are above 4.", { a: READINGS, b: 4 }),
  less: example("A column against a row makes a triangular mask.", { a: matrix("0, 1, 2, 3"), b: [0, 1, 2, 3] }),
  where: example("Readings where they are valid, and -1 elsewhere.", {
    condition: { dtype: "bool", data: [true, false, true, true] },
    a: [3, 99, 4, 5],
    b: -1,
  }),
  abs: example("A full-wave rectifier.", { x: SINE }),
  square: example("A parabola.", { x: range(-4, 4) }),
  negative: example("A sine wave, upside down.", { x: SINE }),
  sqrt: example("The roots of 0 to 32.", { x: range(0, 32) }),
  exp: example("A bell curve, from the exponent -t² / 2.", { x: range(-4, 4).map((t) => rounded(-(t * t) / 2)) }),
  log: example("The logarithms of 0.25 to 8.", { x: range(0.25, 8, 32) }),
  log10: example("Decades become steps.", { x: [0.01, 0.1, 1, 10, 100, 1000] }),
  isfinite: example("Which readings can be used.", { x: [1, "NaN", 3, "Infinity", 5] }),
  conj: example("A spiral, mirrored in the real axis.", { x: SPIRAL }, {}, "Complex plane"),
  real: example("A spiral's real part is a fading cosine.", { x: SPIRAL }),
  imag: example("A spiral's imaginary part is a fading sine.", { x: SPIRAL }),
  angle: example("A spiral's phase wraps around at pi.", { x: SPIRAL }),
  astype: example(
    "Conversion to integers rounds towards zero.",
    { x: [-2.7, -1.2, 0.5, 1.5, 2.9] },
    { dtype: "int32" },
  ),

  reshape: example("Twelve numbers in three rows.", { x: range(1, 12, 12) }, { shape: "3,-1" }),
  permute_dims: example(
    "Two by two pixels of three colours become three planes.",
    { x: [matrix("9 0 0, 0 9 0"), matrix("0 0 9, 5 5 5")] },
    { axes: "2,0,1" },
  ),
  expand_dims: example("A vector becomes a column.", { x: [1, 2, 3, 4] }, { axis: "1" }),
  matrix_transpose: example("Rows become columns.", { x: COUNTING }),
  diagonal: example("The diagonal above the main one.", { x: COUNTING }, { offset: "1" }),
  concat: example("A rise, and then a fall.", { a: [1, 2, 3, 4], b: [3, 2, 1] }),
  frame: example("Windows of 8 samples that overlap by half.", { x: SINE }, { size: "8", hop: "4" }),
  slice: example("Every second element, backwards.", { x: range(0, 9, 10) }, { step: "-2" }),
  fftshift: example("A low-pass spectrum gets its peak in the middle.", { x: [8, 4, 2, 1, 0, 1, 2, 4] }),
  ifftshift: example("A centred spot goes back to the corners.", {
    x: image(8, (row, column) => Math.max(0, Math.round(4 - hypot(row - 4, column - 4)))),
  }),
};

/**
 * A saved pipeline has none.
 * @param {Operation} [operation]
 * @returns {Example | undefined}
 */
export function exampleOf(operation) {
  if (!operation?.example) {
    return undefined;
  }
  const { inputs, params } = operation.example;
  return Object.hasOwn(SHOWCASE, operation.name)
    ? SHOWCASE[operation.name]
    : example("Small numbers, to edit as you like.", inputs, params);
}
