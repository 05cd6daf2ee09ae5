from api.fuzz import run


def test_damaged_files_with_right_checksums_give_a_picture_or_an_error():
    outcomes = run(rounds=4000, seed=0, classic_methods=["kohonen", "bottleneck", "rbf"])
    assert outcomes.total() == 4000
    assert min(outcomes["pictures"], outcomes["errors"]) > 50
