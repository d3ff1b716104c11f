from cyton_sim_bridge.bench.soak import Round, summarize


def missed(rounds):
    return [figure.name for figure in summarize(rounds) if figure.met is False]


def test_a_warm_up_is_not_growth():
    assert not missed([Round("", {"mirror": 100 + 9 * min(i, 5)}, [0.03]) for i in range(50)])


def test_leaks_slowing_and_failures_miss_their_targets():
    rounds = [
        Round("" if i % 10 else "dropped", {"a": 100 + 0.3 * i, "b": 50}, [0.03 + 0.0005 * i])
        for i in range(50)
    ]
    assert missed(rounds) == ["failed", "a memory, late", "command to reported motion, late"]


def test_too_short_a_run_claims_nothing_about_growth():
    assert len(summarize([Round("", {"mirror": 100}, [0.03])] * 2)) == 2
