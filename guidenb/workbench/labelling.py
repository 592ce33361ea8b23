"""The Label job: the work folder's labels CSV and model file."""

from guidenb.groups.labelling import GroupLabels
from guidenb.inspection.training import Training, train
from guidenb.persist import save
from guidenb.workbench.source import Source


class Labelling(GroupLabels):
    def __init__(self, source: Source) -> None:
        super().__init__(source.pages, source.groups, source.labels_file)
        self.model_file = source.folder / "model.json"
        self.training: Training | None = None

    def train(self) -> None:
        training = train(self.pages, self.labels)
        self.save(self.labels)
        save(training.model, self.model_file)
        self.training = training
