// Finds operations by their names and summaries, and by what textbooks and other libraries call them.

/** @import { Operation } from "./api.js" */

/** Words that the summaries lack, after the operations that they find. */
const OTHER_NAMES = Object.entries({
  "matmul tensordot": "matrix multiplication product gemm dot",
  "tensordot einsum": "contraction",
  vecdot: "inner scalar product",
  "solve solve_triangular lu_solve lstsq": "linear system equation solver",
  solve: "gaussian elimination",
  solve_triangular: "forward back substitution",
  "inv pinv": "matrix inversion",
  pinv: "pseudoinverse",
  lstsq: "least squares regression fit overdetermined",
  "lu_factor cholesky qr svd": "matrix decomposition factorisation",
  qr: "orthogonalisation householder",
  "svd svdvals": "singular value decomposition pca principal component",
  "eig eigh": "eigendecomposition spectral eigenvalue decomposition",
  "eigh eigvalsh cholesky": "symmetric",
  "vector_norm matrix_norm": "length magnitude",
  vector_norm: "euclidean distance",
  matrix_norm: "frobenius nuclear spectral",
  "fft fft2 fftn ifft ifft2 ifftn rfft rfft2 rfftn irfft irfft2 irfftn hfft ihfft":
    "fast discrete fourier transform dft spectrum frequency",
  fftconvolve: "convolution filter fir",
  "sum nansum": "total",
  "mean nanmean": "average",
  "min argmin": "minimum smallest",
  "max argmax": "maximum largest",
  cumulative_sum: "cumsum prefix scan",
  cumulative_prod: "cumprod prefix scan",
  "take take_along_axis": "gather index",
  topk: "sort largest smallest",
  add: "addition plus",
  subtract: "subtraction difference minus",
  multiply: "multiplication product",
  divide: "division quotient",
  exp: "exponential",
  abs: "magnitude modulus",
  angle: "phase",
  astype: "cast conversion",
  permute_dims: "transpose",
  concat: "concatenate append",
  frame: "sliding window",
}).map(([names, words]) => ({ names: names.split(" "), words }));

const FILLERS = new Set(["a", "an", "the", "of", "for", "to", "and"]);

/**
 * Lower case, with British endings.
 * @param {string} text
 */
const plain = (text) => text.toLowerCase().replaceAll(/iz(?=[aei])/g, "is");

/**
 * Makes a test of whether an operation, or else its family, has every word of the query. A plural finds the singular too.
 * @param {string} query
 * @returns {(operation: Operation, family: string) => boolean}
 */
export function matcher(query) {
  const typed = plain(query).split(/\s+/);
  const words = typed
    .filter((word) => typed.length === 1 || !FILLERS.has(word))
    .flatMap((word) => word.split("-"))
    .map((word) => word.replace(/(?<=\w{4})s$/, ""));
  return ({ name, summary, revision }, family) => {
    const others = revision ? [] : OTHER_NAMES.filter(({ names }) => names.includes(name)).map(({ words }) => words);
    const texts = [[name, summary, ...others].join(" "), family].map(plain);
    return texts.some((text) => words.every((word) => text.includes(word)));
  };
}
