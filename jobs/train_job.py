# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = ["torch==2.13.0", "huggingface-hub>=2.8,<3"]
# ///
"""Train on a rented GPU, score, and push. After the time limit, the same command resumes.

    hf jobs uv run --flavor a10g-small --timeout 3h --secrets HF_TOKEN --with "git+$(git remote get-url origin)" \
        jobs/train_job.py --recipe paper --push-to-hub you/gnnrr

gnnrr is not on PyPI, so `--with` names its repository. To fine-tune on your own labels, put them in a private data set
on the Hub, and give `--init-from bundled --data you/labels --train-file train.json` in place of the recipe.
"""

from gnnrr.cli.job import main

if __name__ == "__main__":
    raise SystemExit(main())
