import numpy as np

KEY = "2b7e151628aed2a6abf7158809cf4f3c"
PUBLISHED = {
    # FIPS 197, appendices B and C.1.
    (KEY, "3243f6a8885a308d313198a2e0370734"): "3925841d02dc09fbdc118597196a0b32",
    ("000102030405060708090a0b0c0d0e0f", "00112233445566778899aabbccddeeff"): "69c4e0d86a7b0430d8cdb78070b4c55a",
    # NIST SP 800-38A, appendix F.1.1.
    (KEY, "6bc1bee22e409f96e93d7e117393172a"): "3ad77bb40d7a3660a89ecaf32466ef97",
    (KEY, "ae2d8a571e03ac9c9eb76fac45af8e51"): "f5d3d58503b9699de785895a96fdbaaf",
}


def reference(blocks, key):
    """Looks each block up among the published answers."""
    answers = [PUBLISHED[bytes(key).hex(), bytes(block).hex()] for block in blocks]
    return {"encrypted": [np.frombuffer(bytes.fromhex(answer), np.uint8) for answer in answers]}
