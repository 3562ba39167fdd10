"""Shows work on integers. Do not protect data with it: the key is sent with the job, and lookups leak their timing."""

import numpy as np

import warpline as wl


def doubled(x):
    """Times 2 in the field of 256 elements."""
    return (x << 1) ^ (x >> 7) * 0x1B


def substitutions():
    """The S-box: the inverse of each byte in that field, mixed with four of its own rotations."""
    powers = [np.uint8(1)]
    for _ in range(255):
        powers.append(powers[-1] ^ doubled(powers[-1]))
    inverse = np.zeros(256, np.uint8)
    inverse[powers] = powers[::-1]
    return np.bitwise_xor.reduce([inverse << n | inverse >> (8 - n) for n in range(5)]) ^ 0x63


S_BOX = wl.asarray(substitutions())
# A block is four columns of four bytes. Row r moves r columns to the left.
SHIFTED = wl.asarray([(5 * place) % 16 for place in range(16)])


def next_key(key, constant):
    words = wl.reshape(key, (4, 4))
    word, following = S_BOX[wl.roll(words[3], -1)] ^ constant, []
    for old in words:
        word = word ^ old
        following.append(word)
    return wl.concat(following)


def mixed(state):
    columns = wl.reshape(state, (-1, 4))
    below = wl.roll(columns, -1, axis=1)
    pairs = columns ^ below
    return wl.reshape(doubled(pairs) ^ below ^ wl.roll(pairs, 2, axis=1), (-1, 16))


def aes_128(blocks, key):
    """Encrypts each block of 16 bytes by itself, as FIPS 197 defines. An example, and not for real secrets."""

    def full_round(_, state, key, constant):
        key = next_key(key, constant)
        return mixed(S_BOX[state[:, SHIFTED]]) ^ key, key, doubled(constant)

    state, key, constant = wl.fori_loop(9, full_round, (blocks ^ key, key, np.uint8([1, 0, 0, 0])))
    return {"encrypted": S_BOX[state[:, SHIFTED]] ^ next_key(key, constant)}


wl.save_pipeline("aes-128", aes_128, blocks=("uint8", (-1, 16)), key=("uint8", (16,)))
