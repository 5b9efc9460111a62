import numpy as np

TINY = {
    "encoder": "test_resnet",
    "weights": "none",
    "stages": 3,
    "width": 8,
    "crop_px": 32,
    "batch": 8,
    "epochs": 4,
    "epoch_steps": 12,
    "rate": 0.01,
}
BLOCKS = {"block_px": 16, "batch": 32, "epochs": 4, "epoch_steps": 10}


def flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def accuracy(model, power, truth):
    return np.mean(model.predict(power).to_numpy().filled(0) == truth)
