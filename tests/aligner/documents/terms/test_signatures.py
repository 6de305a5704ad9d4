import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aligner.documents.terms.signatures import SIGNATURE, Signer, Spelling, sketch_errors, sketches
from indexer.counting import count_terms

seeds = st.integers(0, 1000)


@given(seeds)
def test_sketch_errors_restore_the_exact_product(seed):
    rng = np.random.default_rng(seed)
    signatures = np.zeros(6, SIGNATURE)
    signatures["ids"] = rng.integers(2000, size=signatures["ids"].shape) * 31
    signatures["weights"] = rng.standard_normal(signatures["weights"].shape) / 10
    dense = np.stack([np.bincount(each["ids"], each["weights"], 1 << 16) for each in signatures])
    errors = sketch_errors(signatures, np.tile(signatures, (6, 1)))
    np.testing.assert_allclose(sketches(signatures) @ sketches(signatures).T + errors, dense @ dense.T, atol=1e-4)


def test_a_rare_shared_name_outweighs_a_common_word_and_what_only_one_language_has():
    english, german = count_terms(["so Oslo", "so what", "so when"]), count_terms(["so Oslo", "so gut", "so bald"])
    own, other = Spelling(english), Spelling(german)
    signer = Signer.fit(own, [(other, 1)])
    signatures = signer.sign(english)
    assert signatures.tobytes() == signer.sign_all(own).tobytes()
    products = sketches(signatures) @ sketches(Signer.fit(other, [(own, 1)]).sign(german)).T
    assert products[0, 0] > 5 * np.abs(products[1:]).max()
