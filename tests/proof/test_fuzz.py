from tools import fuzz


def test_a_seeded_sample_of_mined_identities_is_decided_as_plain_loops_decide_it():
    kinds = fuzz.run(seed=1, number=120)
    assert kinds["true"] > 40
    assert kinds["false from n = 3"] > 5
    assert kinds["false from n = 4"] > 0
