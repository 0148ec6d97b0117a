import json
import runpy
from xml.etree import ElementTree

from sklearn.metrics import accuracy_score, confusion_matrix

from support import LABELS, ROOT, SENTENCES


def test_the_report_and_its_picture_count_what_the_model_says(run_main, label, model_dir, tmp_path):
    rows = [{"id": n, "sentences": s, "labels": r} for n, (s, r) in enumerate(zip(SENTENCES, LABELS, strict=True))]
    (file := tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
    main, svg = runpy.run_path(ROOT / "benchmarks" / "accuracy.py")["main"], tmp_path / "matrix.svg"
    table = run_main(main, [file, "--model", model_dir, "--precision", "fp32", "--picture", svg]).out

    def gold_and_predicted(cut):
        starts = [cut and roles.count("PREAMBLE") for roles in LABELS]
        results = [label({"sentences": case[start:]}) for case, start in zip(SENTENCES, starts, strict=True)]
        gold = [role for roles, start in zip(LABELS, starts, strict=True) for role in roles[start:]]
        return gold, [sentence["role"] for result in results for sentence in result["sentences"]]

    assert f"| all | {100 * accuracy_score(*gold_and_predicted(False)):.2f} (" in table
    assert f"cut off | {100 * accuracy_score(*gold_and_predicted(True)):.2f} (" in table
    cells = [node for node in ElementTree.parse(svg).iter() if (node.text or "").isdigit()]
    drawn = {((int(n.get("y")) - 150) // 40, (int(n.get("x")) - 150) // 40): int(n.text) for n in cells}
    matrix = confusion_matrix(*gold_and_predicted(False), labels=label.roles)
    assert drawn == {place: matrix[place] for place in zip(*matrix.nonzero(), strict=True)}
