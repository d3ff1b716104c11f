from cyton_grasp_planner.bench.calibration import calibrated
from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.main import main


def test_a_slower_machine_gets_lower_rates_and_longer_times_to_meet():
    rate = Figure("rate", 60, "/s", peer_value=10, target=100, scales=True, peer_recorded=True)
    time = Figure("time", 0.8, "s", higher_is_better=False, peer_value=8, target=0.5, scales=True)
    assert (rate.met, time.met) == (False, False)
    rate, time = calibrated(rate, 2.0), calibrated(time, 2.0)
    assert (rate.target, rate.ratio, rate.met) == (50, 12, True)
    assert (time.target, time.ratio, time.met) == (1.0, 10, True)


def test_an_unknown_benchmark_is_answered_with_the_nearest(capsys):
    assert main(["bench", "epsilom"]) == 2
    assert "Did you mean 'epsilon'" in capsys.readouterr().err
