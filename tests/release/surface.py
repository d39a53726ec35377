"""What the release's user docs show. A name that they do not show is free to change."""

_SETTINGS = "--threads= --dtype= --ctx= --cuda= --env= --timeout="
_SELECTION = "-b= --tier= --cases="
_REPORT = "--format= --output-format= --output-file= -o="
_MODEL = "--input= --mode= --pass= --params="

# A flag that takes a value ends in "=".
FLAGS = {
    "compare BASE NEW": f"""{_SELECTION} {_SETTINGS} {_REPORT} --affected= --repo= --budget=
        --threshold= --base-threads= --new-threads= --base-env= --new-env= --lanes= --shard=
        --scheduler= --fail-on-regression --fail-on-noise""",
    "model MODEL": f"""{_MODEL} {_REPORT} --on= --save-cases= --threshold= --threads= --ctx= --cuda=
        --env= --timeout= --lanes= --fail-on-regression --all""",
    "op NAME SHAPE": f"""{_SELECTION} {_SETTINGS} {_REPORT} --on= --sweep= --plot= --pass= --apis
        --profiler= --warmup= --runs=""",
    "bisect BASE NEW": f"""{_SELECTION} {_SETTINGS} {_REPORT} --stored --at-least= --threshold=
        --build-command= --repo= --submodule= --sparse= --no-suspects --retry-builds
        --fail-on-regression --machine=""",
    "explain BASE NEW": f"""{_SELECTION} {_SETTINGS} {_REPORT} {_MODEL} --model= --repo= --no-perf
        --save --machine= --threshold= --lanes=""",
    "suspects BASE NEW": f"{_SELECTION} {_REPORT} --repo= --top= --dtype=",
    "apis REF": "-b= --tier= --threads= --dtype= --env= --machine=",
    "export REF REF": f"{_REPORT} -b= -m= --series=",
    "incidents ID": f"""{_REPORT} --at-least= --machine= --series= --explain --no-experiments
        --repo= --budget= --all""",
    "init DIR": """--wheels= --repo= --build-command= --branch= --build-timeout= --submodule=
        --no-submodules --sparse=""",
    "merge DIR DIR": "--machine= --newer",
    "run REF REF": f"""{_SETTINGS} -b= --tier= --affected= --repo= --lanes= --again --max-builds=
        --shard= --scheduler= --machine= -m= --format=""",
    "check REF": "-b= --tier= --env= --all --format=",
    "coverage REF": "--all --save --format=",
    "list": "-b= --tier= --shard= --affected= --repo= --format=",
    "doctor": "--format=",
    "selftest REF": "-b= --tier= --count= --slowdown= --threshold= --threads= --save --machine=",
    "cache list": "--format=",
    "cache clean KIND NAME": "",
}

_API_SETTINGS = "threads ctx cuda env workspace"
# The parameters before the star may be given by position.
FUNCTIONS = {
    "time_operator": f"""name inputs kwargs * on passes apis sweep kernel_time warmup runs dtype
        {_API_SETTINGS}""",
    "compare": f"""base new * bench tier cases threshold dtype base_env new_env base_threads
        new_threads affected repo budget lanes shard scheduler {_API_SETTINGS}""",
    "suspects": "base new * bench tier cases repo top dtype workspace",
    "explain": f"""base new * bench tier cases model inputs modes passes params repo perf threshold
        dtype {_API_SETTINGS}""",
    "model": f"model * on inputs modes passes params save_cases threshold lanes {_API_SETTINGS}",
    "history": "refs * bench machine workspace",
    "incidents": "* at_least machine series workspace",
}

_TIMING = """operator case build pass status detail seconds p90_seconds p99_seconds runs ratio
    ratio_to bytes_per_second leaked_bytes peak_bytes kernel_seconds kernels clock threads variables
    too_noisy"""
_COMPARISON = """operator case pass verdict inconclusive_because detail base_seconds new_seconds
    ratio interval memory_verdict base_bytes new_bytes base_leaked_bytes new_leaked_bytes clock"""
_RECORD = """machine series threads dtype ctx build upstream_commit benchmark case operator pass
    version status detail seconds q25_seconds q75_seconds peak_bytes method"""
_INCIDENT = """id aliases title direction last_unchanged first_changed commits machine series cases
    lead models smaller_cases ratio typical operators present left branches harm basis commit
    explained reproduced causes leads workaround workaround_cost ranked suspects differences
    elsewhere"""

# What each function's results have.
ATTRIBUTES = {
    "time_operator": _TIMING,
    "compare": _COMPARISON,
    "history": _RECORD,
    "incidents": _INCIDENT,
    "suspects": "benchmark case operator pass suspects",
    "explain": "causes workaround suspects as_row",
    "model": """model build mode pass seconds peak_bytes ratio interval verdict fastest detail
        operators operators_disturbed clock inconclusive_because outside_seconds""",
}

_TWO_BUILDS = "1.7.0 1.8.0 --cases cases.json --threshold 50"
# For a command in the recorded workspace: the fields of a result, and those beside `results`.
JSON_FIELDS = {
    f"compare {_TWO_BUILDS}": (
        f"{_COMPARISON} output_differs regression",
        "build_changes too_noisy",
    ),
    f"bisect {_TWO_BUILDS}": (
        """benchmark case operator pass verdict kind last_unchanged first_changed changed_by
        candidates commits upstream subject branch side ratio interval detail next_command""",
        "base new builds unbuildable settings clock",
    ),
    "op nd.sum 64x64 axis=1 --on 1.4.1 --runs 3": (_TIMING, ""),
    "export -m release-machine": (_RECORD, ""),
    "incidents": (_INCIDENT, ""),
}

# A category module with each name, field and method that the docs give for declarations.
MODULE = """
import numpy

from .core import Case, Category, Indices, Model, Operator, Same, Scenario, Tensor, Via


def ones(rng, shape):
    return numpy.ones(shape)


def work(size):
    return lambda: None


class Shown(Category):
    take = Operator(
        nd="take",
        np=Via("take", lambda a, i, **rest: Case(a, i), backward=False, only_on=(">=2", "it")),
        npx="pick",
        aliases=["nd.rows"],
        numpy=False,
        expect=numpy.take,
        tolerance=1e-2,
        output="random",
        setup=lambda: None,
        version=2,
        backward=">=1.6",
        cases=[
            Case(Tensor(8, range=(1, 2), constant=True), Indices(4, below=8, dtype="int32"))
            .only_in("nd")
            .forward_only()
            .training()
            .only_on(">=1.5", "it")
            .fault("==1.6.0", "it", cpu="avx512f"),
            Case(Tensor(8, 8, storage="csr", density=0.5), Tensor(8, fill=ones), out=Same(0))
            .backward_only_on(">=1.6", "it"),
        ],
    )
    scenario = Scenario(work, [Case(4)])
    backbone = Model(
        "resnet18_v1",
        inputs=[Tensor(1, 3, 32, 32)],
        modes=["static"],
        passes=["forward"],
        quick=True,
        operators=["Convolution"],
        version=2,
    )
"""
