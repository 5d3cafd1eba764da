"""A generation in memory, so that a refit on disk does not change a loaded bot."""

from collections.abc import Mapping
from dataclasses import dataclass

from gbdtbots.pipeline.generation import Generation
from gbdtbots.store.generations import GenerationFolder, ModelName, StoredModel, TrainingInfo
from gbdtbots.store.shards import MODEL_KINDS


@dataclass(frozen=True)
class HeldModels(GenerationFolder):
    models: Mapping[ModelName, StoredModel]

    def read(self, kind: ModelName) -> StoredModel:
        return self.models[kind]

    def info(self, kind: ModelName) -> TrainingInfo:
        return self.models[kind].info


def held(generation: Generation) -> Generation:
    if (folder := generation.folder) is None:
        return generation
    models: dict[ModelName, StoredModel] = {kind: folder.read(kind) for kind in MODEL_KINDS}
    return generation._replace(folder=HeldModels(folder.path, folder.number, models, refit=folder.refit))
