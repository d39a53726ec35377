"""From readings to causes, with no MXNet."""

import math
import random

import pytest

from mxbench.builds import differences
from mxbench.explain import evidence, library_log, shares, switches
from mxbench.explain.diagnosis import diagnose
from mxbench.explain.explanation import operator_parts
from mxbench.explain.hot_functions import shares_of
from mxbench.explain.leads import leads
from mxbench.explain.readings import Inspection, Pair, Primitive, Readings, SwitchTimes
from mxbench.explain.switches import ENGINE, ONEDNN, ONEDNN_RNN

NOTHING = Inspection()


def measured(plain, switched=(), kernels=None, base=NOTHING, new=NOTHING, noise=0.0, **options):
    """Readings of as many generations as the rules ask for. Times are pairs, base first."""
    rng, switched = random.Random(options.get("seed", 0)), dict(switched)
    seconds = Pair(*options.get("compared", plain))
    readings = Readings(
        Pair("old", "young"), seconds, options.get("confirmed", True), Pair(base, new)
    )
    readings.switches = dict.fromkeys(switched, Pair(True, True))

    def read(pair):
        return Pair(*(value * math.exp(rng.gauss(0, noise)) for value in pair))

    while shares.needs_another_generation(readings):
        under = {switch: read(switched[switch]) for switch in shares.open_switches(readings)}
        times = SwitchTimes(read(plain), under, kernels and read(kernels), Pair({}, {}))
        readings.generations.append(times)
    return readings


def test_a_switch_that_removes_a_slowdown_is_its_cause_and_its_cure():
    found = diagnose(measured((1, 50), {ONEDNN: (1, 3)}, kernels=(0.9, 49.9)))
    assert found.causes == ("onednn",)
    assert found.cure.switch is ONEDNN


def test_a_switch_that_removes_a_gain_is_its_cause_and_no_cure():
    found = diagnose(measured((14, 1), {ONEDNN: (14, 13)}))
    assert (found.causes, found.cure) == (("onednn",), None)


def test_a_switch_that_only_slows_the_base_down_is_no_cure():
    found = diagnose(measured((1, 5), {ONEDNN: (5, 5)}))
    assert (found.causes, found.cure) == (("onednn",), None)


@pytest.mark.parametrize(
    "switched",
    [(1, 2), (1, 1.7), (31, 32), (0.1, 0.2), (100, 100)],
    ids=["nothing", "a part", "adds to both", "scales both", "hides the step"],
)
def test_a_switch_that_leaves_most_of_the_step_is_no_cause(switched):
    found = diagnose(measured((1, 2), {ONEDNN: switched}))
    assert (found.causes, found.cure) == ((), None)


def test_a_step_that_the_experiment_does_not_show_gets_no_cause():
    readings = measured((1, 1.05), {ONEDNN: (1, 1)}, kernels=(0.9, 0.95), compared=(1, 3))
    assert diagnose(readings).causes == ()


def test_one_generation_proves_nothing():
    readings = measured((1, 50), {ONEDNN: (1, 1)})
    del readings.generations[1:]
    assert diagnose(readings).causes == ()


@pytest.mark.parametrize("ratio", [1.08, 1.2, 2, 0.9])
def test_noise_names_no_switch(ratio):
    trials = (measured((1, ratio), {ONEDNN: (1, ratio)}, noise=0.03, seed=n) for n in range(200))
    assert sum(bool(diagnose(readings).causes) for readings in trials) <= 1


@pytest.mark.parametrize("ratio", [1.3, 2])
def test_a_case_far_noisier_than_most_seldom_names_a_switch(ratio):
    trials = (measured((1, ratio), {ONEDNN: (1, ratio)}, noise=0.1, seed=n) for n in range(200))
    assert sum(bool(diagnose(readings).causes) for readings in trials) <= 2


def test_noise_does_not_hide_a_switch():
    trials = (measured((1, 1.5), {ONEDNN: (1, 1)}, noise=0.03, seed=n) for n in range(100))
    assert all(diagnose(readings).causes == ("onednn",) for readings in trials)


def test_the_narrowest_cure_is_the_workaround():
    found = diagnose(measured((1, 4), {ONEDNN: (1, 1), ONEDNN_RNN: (1, 1)}))
    assert found.causes == ("onednn", "onednn_rnn")
    assert found.cure.switch is ONEDNN_RNN


@pytest.mark.parametrize(
    ("kernels", "causes"), [((5, 14), ("kernel",)), ((5, 5), ("overhead",)), ((5, 10), ())]
)
def test_the_place_of_a_step_is_named_if_it_holds_most_of_it(kernels, causes):
    assert diagnose(measured((10, 20), kernels=kernels)).causes == causes


def test_no_step_needs_no_experiment_and_has_no_cause():
    readings = measured((1, 1.01), {ONEDNN: (1, 1)}, confirmed=False)
    assert (readings.generations, diagnose(readings).causes) == ([], ())


def test_a_new_leak_is_named_even_if_it_costs_no_time():
    leaking = Inspection(leaked_bytes=1 << 20)
    assert diagnose(measured((1, 1), new=leaking, confirmed=False)).causes == ("leak",)
    assert diagnose(measured((1, 7), base=leaking, new=leaking)).causes == ()
    assert diagnose(measured((7, 1), new=leaking)).causes == ()


def test_page_faults_are_named_only_if_their_time_holds_the_step():
    def causes(share):
        new = Inspection(leaked_bytes=1 << 20, page_faults=256, system_share=share)
        readings = measured((1, 7), new=new)
        return evidence.causes(readings, diagnose(readings))

    assert [cause.cause for cause in causes(0.8)] == ["leak", "page_faults"]
    [leak] = causes(0.1)
    assert "1.05 MB on young, and nothing on old" in leak.evidence
    assert "not shown to account" in leak.evidence


def test_a_fallback_is_named_only_if_one_build_alone_has_it():
    dense, host = Inspection(dense_fallbacks=("norm",)), Inspection(host_bytes=4096)
    inside, outside = {"kernels": (0.5, 8.5)}, {"kernels": (0.5, 0.5)}
    assert diagnose(measured((1, 9), new=dense, **inside)).causes == ("storage_fallback",)
    assert diagnose(measured((1, 9), base=dense, new=dense, **inside)).causes == ("kernel",)
    assert diagnose(measured((1, 9), base=dense, **inside)).causes == ("kernel",)
    assert diagnose(measured((1, 9), new=host, **outside)).causes == ("host_fallback",)
    assert diagnose(measured((1, 9), new=host, **inside)).causes == ("kernel",)


def test_onednns_choice_of_kernel_is_named_where_it_cannot_be_switched_off():
    base, new = (Inspection(primitives=(Primitive("conv", name, 0.9),)) for name in ("jit", "ref"))
    readings = measured((1, 11), {ONEDNN: (1, 11)}, base=base, new=new)
    assert diagnose(readings).causes == ()
    readings.failures[ONEDNN] = "young: no CPU kernel"
    found = diagnose(readings)
    assert (found.causes, found.cure) == (("onednn_kernel",), None)
    assert "conv as ref (its unoptimised" in evidence.causes(readings, found)[0].evidence


def test_only_the_switches_that_could_matter_are_tried():
    def tried(seconds, kernel, onednn, variables=()):
        readings = measured(seconds, new=Inspection(kernels=(kernel,)))
        given = switches.Circumstances(onednn, Pair(False, False), False, True, dict(variables))
        return switches.worth_trying(readings, given)

    neither, new = Pair(False, False), Pair(False, True)
    assert tried((0.001, 0.002), "relu", neither) == {}
    assert tried((0.001, 0.002), "relu", new) == {ONEDNN: new}
    assert tried((0.001, 0.002), "relu", new, {"MXNET_ONEDNN_ENABLED": "0"}) == {}
    assert list(tried((0.00005, 0.00007), "relu", neither)) == [ENGINE]
    assert list(tried((0.001, 0.002), "dot", neither)) == [switches.BLAS_KERNELS]


def test_leads_are_those_that_could_bear_on_the_case():
    between = differences.between(
        {"features": ["F16C", "OPENMP"], "libraries": {"libopenblas.so.0": "1"}},
        {"features": ["MKLDNN", "OPENMP"], "libraries": {"libopenblas.so.0": "2"}},
    )
    assert leads(between, "relu", uses_float16=False) == []
    assert leads(between, "relu", uses_float16=True)[0].startswith("F16C is off")
    assert leads(between, "dot", uses_float16=False) == ["The bundled libopenblas.so.0 differs."]


def test_a_models_operators_lead_with_the_most_changed():
    shares_of_call = [Pair({"conv": 0.9, "add": 0.1}, {"conv": 0.2, "add": 0.75, "copy": 0.05})]
    parts = operator_parts(shares_of_call, Pair(10, 40))
    assert [(part.name, part.change) for part in parts] == [("add", 29), ("copy", 2), ("conv", -1)]


def test_the_libraries_logs_are_read_in_every_version():
    log = (
        "dnnl_verbose,info,cpu,isa:Intel AVX2\n"
        "mkldnn_verbose,exec,reorder,jit:uni,undef,in:f32_nchw out:f32_nChw8c,num:1,4x8,0.5\n"
        "dnnl_verbose,exec,cpu,pooling,simple_nchw:any,forward,src_f32,,alg:max,mb4,1\n"
        "onednn_verbose,exec,cpu,pooling_v2,simple_nchw:any,forward,src_f32,,alg:max,mb4,1e+00\n"
    )
    assert library_log.primitives(log, 0.004) == (
        Primitive("pooling", "simple_nchw:any", 0.5),
        Primitive("reorder", "jit:uni", 0.125),
    )
    warning = (
        "Storage type fallback detected:\noperator = {}\n"
        "input storage types = [{}, ]\noutput storage types = [default, ]\n"
    )
    both = warning.format("norm", "csr") + warning.format("Pooling", "default")
    assert library_log.dense_fallbacks(both) == {"norm"}


def test_perfs_samples_are_counted_by_function():
    script = (
        "  7f01 mxnet::op::Kernel<mshadow::cpu>::Launch (/a b/libmxnet.so)\n"
        "  7f02 mxnet::op::Kernel<mshadow::cpu>::Launch (/a b/libmxnet.so)\n"
        "  7f03 [unknown] (/a b/libmxnet.so)\n"
        "  7f04 [unknown] (/tmp/perf-12.map)\n"
    )
    assert shares_of(script) == {
        "Kernel<cpu>::Launch": 0.5,
        "libmxnet.so (no symbol)": 0.25,
        "generated or unpacked code (no symbol)": 0.25,
    }


def test_a_switch_is_the_cause_of_a_gain_even_if_the_path_without_it_got_faster_too():
    readings = measured((9.19e-3, 53.7e-6), {ONEDNN: (9.19e-3, 2.55e-3)}, noise=0.01)
    assert diagnose(readings).causes == ("onednn",)


def test_a_switch_that_removes_a_part_is_a_lead_whose_figures_agree():
    readings = measured((1, 16), {ONEDNN: (1, 6), ENGINE: (1, 16)})
    found = diagnose(readings)
    assert found.causes == ()
    assert evidence.partial_causes(readings, found) == [
        "A part of the step goes. With oneDNN off, the ratio of 16 becomes 6: "
        "6 s on young against 1 s on old."
    ]


def test_other_switches_are_tried_only_if_onednn_is_not_the_cause():
    found = diagnose(measured((1, 4), {ENGINE: (1, 4), ONEDNN: (1, 1)}))
    assert [experiment.switch for experiment in found.experiments] == [ONEDNN]
    assert diagnose(measured((1, 4), {ENGINE: (1, 1), ONEDNN: (1, 4)})).causes == ("engine",)
