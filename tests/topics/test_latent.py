import numpy as np
from scipy.sparse import csr_array

from crawlrank.topics.latent import latent_axes


def test_axes_agree_with_an_exact_decomposition_and_stop_at_the_rank():
    draw = np.random.default_rng(1)
    matrix = (draw.random((200, 6)) @ draw.random((6, 90)) ** 4).astype(np.float32)
    _, strengths, axes = np.linalg.svd(matrix.astype(float))
    found, found_strengths = latent_axes(csr_array(matrix), 20)
    np.testing.assert_allclose(found_strengths, strengths[:6], rtol=1e-3)
    np.testing.assert_allclose(np.abs(axes[:6] @ found), np.eye(6), atol=1e-2)
