"""F1 scores for the rhetorical roles of sentences, as a module that `evaluate.load` opens."""

import datasets
import evaluate

from gnnrr.network.scoring import score


class RhetoricalRoles(evaluate.Metric):
    """Micro, weighted and macro F1 over sentences."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Micro, weighted and macro F1 of sentences' rhetorical roles, as in SemEval-2023 Task 6.",
            citation="",
            inputs_description="predictions, references: flat lists of role names, one for each sentence.",
            features=datasets.Features(
                {"predictions": datasets.Value("string"), "references": datasets.Value("string")}
            ),
        )

    def _compute(self, predictions: list[str], references: list[str]) -> dict:
        return score(list(predictions), list(references))
