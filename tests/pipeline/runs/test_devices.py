import json
import math
import os

import numpy as np
import pytest
from pipeline.runs.run_support import ALONE, TRAIN, info

from gbdtbots.errors import GbdtbotsError
from gbdtbots.models import devices, fitting
from gbdtbots.models.objectives import ByPosition
from gbdtbots.models.opencl import OpenClDevice
from gbdtbots.models.training_set import HeldRows, TrainingSet
from gbdtbots.settings.schema import ModelSettings

POCL = OpenClDevice(0, 0, "pthread", is_gpu=False, is_integrated=True, has_doubles=True, memory=64 << 30)
INTEGRATED = OpenClDevice(
    1, 0, "Onboard", is_gpu=True, is_integrated=True, has_doubles=False, memory=16 << 30
)
CARD = OpenClDevice(2, 1, "Card", is_gpu=True, is_integrated=False, has_doubles=True, memory=8 << 30)


@pytest.fixture
def machine(monkeypatch):
    """Stands in for the drivers of a machine with these devices, on which these trial fits fail."""

    def pretend(*present, cuda=False, failing=(), seconds_on_gpu=(1, 2), loss_on_gpu=0.5):
        def python(*arguments, seconds):
            if "-m" not in arguments:
                return json.dumps(present)
            if any(word in arguments[-1] for word in failing):
                raise devices._UnavailableError("a trial fit failed")
            if arguments[-1] == "{}":
                return json.dumps([(2, [0.5]), (16, [0.5])])
            return json.dumps([(taken, [loss_on_gpu]) for taken in seconds_on_gpu])

        monkeypatch.setattr(devices, "_python", python)
        monkeypatch.setattr(devices, "has_cuda_driver", lambda: cuda)

    return pretend


def test_auto_never_picks_an_opencl_driver_that_runs_on_the_cpu(machine):
    machine(POCL)
    assert devices.choose_device("auto").name == "cpu"
    assert devices.choose_device("GPU").name == "gpu"


def test_auto_prefers_cuda_then_a_card_and_falls_back_past_those_that_fail(machine):
    machine(POCL, INTEGRATED, CARD, cuda=True)
    assert devices.choose_device("auto").name == "cuda"
    machine(POCL, INTEGRATED, CARD, cuda=True, failing=["cuda"])
    parameters = devices.choose_device("auto").parameters
    assert (parameters["gpu_platform_id"], parameters["gpu_device_id"]) == (2, 1)
    machine(POCL, CARD, failing=["gpu"])
    assert devices.choose_device("auto").description.startswith("the CPU (LightGBM cannot use Card")


@pytest.mark.parametrize(
    ("trial", "why"),
    [
        ({"seconds_on_gpu": (3, 30)}, "it was faster than Card"),
        ({"loss_on_gpu": 0.6}, "fitted another model"),
    ],
)
def test_auto_passes_over_a_gpu_that_is_slower_or_wrong(machine, trial, why):
    machine(CARD, **trial)
    device = devices.choose_device("auto")
    assert (device.name, why in device.description) == ("cpu", True)


def test_auto_leaves_a_small_fit_to_the_cpu(machine):
    machine(CARD, seconds_on_gpu=(9, 9))  # the CPU takes 9 seconds halfway, at 225,000 rows
    device = devices.choose_device("auto")
    used = [device.fit(rows * devices.TRIAL_COLUMNS, bool, print) for rows in (224_000, 226_000)]
    assert used == [(False, "cpu"), (True, "gpu")]


def test_only_a_gpu_that_auto_took_hands_a_failed_fit_to_the_cpu(machine):
    def fit(parameters):
        if parameters:
            raise GbdtbotsError("out of device memory")
        return "model"

    machine(CARD)
    notes = []
    assert devices.choose_device("auto").fit(1, fit, notes.append) == ("model", "cpu")
    assert "done on the CPU" in notes[0]
    with pytest.raises(GbdtbotsError, match="device memory"):
        devices.choose_device("gpu").fit(1, fit, notes.append)


def test_a_fit_that_would_crash_cuda_is_done_on_the_cpu_even_if_cuda_was_named(machine):
    def fit(parameters):
        rows = TrainingSet([HeldRows(np.eye(505, dtype=np.uint8))], np.linspace(0, 1, 505, dtype=np.float32))
        names = [f"column{number}" for number in range(505)]
        job = fitting.FitJob("cross_entropy", names, rows, rows, ModelSettings(trees=1), 0)
        return fitting.fit(job, parameters, 1, lambda trees: None)

    machine(cuda=True)
    notes = []
    assert devices.choose_device("cuda").fit(505 * 505, fit, notes.append)[1] == "cpu"
    assert "504 columns" in notes[0]


def test_the_trial_learns_with_both_objectives():
    ((seconds, (value_loss, policy_loss)),) = devices._trials({}, 1, 5000)
    assert seconds > 0
    assert (value_loss < math.log(2) - 0.02, policy_loss < math.log(10) - 0.1) == (True, True)


def test_no_step_of_the_policy_is_too_long_whatever_the_device():
    labels, zeros = np.array([0, 1], np.float32), np.zeros(2, np.float32)
    gradient, hessian = ByPosition("softmax", TrainingSet([], labels, np.array([0, 2]), zeros)).derivatives(
        np.array([9.0, 0])
    )
    assert (-gradient / hessian).tolist() == pytest.approx([-3, 3])


def test_auto_is_silent_about_devices_that_are_not_there(capfd):
    devices.choose_device("auto")
    assert capfd.readouterr() == ("", "")


def test_an_absent_opencl_device_fails_before_any_self_play(cli, data_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))  # a list of drivers that is empty
    said = cli(*TRAIN, 2, *ALONE, "--device=gpu", status=1).err
    assert "no OpenCL device was found" in said
    assert "pocl-opencl-icd" in said
    assert "ocl-icd-libopencl1" in said
    assert not data_dir.exists()


@pytest.mark.skipif(devices.has_cuda_driver(), reason="this machine may have CUDA")
def test_absent_cuda_says_how_to_get_it_and_nothing_else(capfd):
    with pytest.raises(GbdtbotsError, match=r"CUDA Tree Learner was not enabled.*NCCL.*USE_CUDA=ON"):
        devices.choose_device("cuda")
    assert capfd.readouterr() == ("", "")


def test_a_constant_column_does_not_abort_a_fit_through_opencl():
    if not devices.opencl_devices() and "GBDTBOTS_TEST_DATA" not in os.environ:
        pytest.skip("no OpenCL driver is installed")
    codes = np.c_[np.arange(600) % 200, np.full(600, 40)].astype(np.uint8)
    rows = TrainingSet([HeldRows(codes)], codes[:, 0] / np.float32(200))
    job = fitting.FitJob("cross_entropy", ["rising", "constant"], rows, rows, ModelSettings(trees=5), 0)
    parameters = devices._through_opencl(devices.opencl_devices()[0]).parameters
    on_gpu, on_cpu = (fitting.fit(job, each, 1, lambda trees: None) for each in (parameters, {}))
    assert on_gpu.training_loss == pytest.approx(on_cpu.training_loss, rel=0.01)


def test_both_models_fit_through_opencl_as_they_do_on_the_cpu(cli, trained, unbroken):
    """Needs any OpenCL driver, such as Debian's pocl-opencl-icd."""
    if not devices.opencl_devices() and "GBDTBOTS_TEST_DATA" not in os.environ:
        pytest.skip("no OpenCL driver is installed")
    assert "OpenCL" in cli(*TRAIN, 3, *ALONE, "--force", "--device=gpu").err
    for kind in ("value", "policy"):
        on_gpu, on_cpu = info(trained, 3, kind), info(unbroken, 3, kind)
        assert on_gpu["device"] == "gpu"
        assert "[device_type: gpu]" in next(trained.rglob(f"{kind}_model_000003.txt")).read_text()
        assert on_gpu["training_loss"][-1] < on_gpu["training_loss"][0]
        assert on_gpu["training_loss"] == pytest.approx(on_cpu["training_loss"], rel=0.01)
